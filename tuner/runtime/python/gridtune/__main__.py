"""`python -m gridtune` is the gridtune command."""

from ._program import main

main()
