"""The gridtune program that the package holds, and the command that stands for it."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._native import Error


def program() -> str:
    """$GRIDTUNE_PROGRAM, else the one beside the library, as in a wheel or a build folder."""
    library = os.environ.get("GRIDTUNE_LIBRARY")
    bundled = Path(__file__).with_name("gridtune")
    default = Path(library).parent / "gridtune" if library and not bundled.exists() else bundled
    path = Path(os.environ.get("GRIDTUNE_PROGRAM") or default).absolute()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise Error(f"cannot run {path}; set GRIDTUNE_PROGRAM to the path of the gridtune program")
    return str(path)


def environment() -> dict[str, str]:
    """The program looks for NVIDIA's wheels among the packages of this very interpreter."""
    folders = [str(path) for path in sys.path if os.path.isdir(os.path.join(path, "nvidia"))]
    packages = [os.path.abspath(folder) for folder in folders] or [str(Path(__file__).parents[1])]
    return {"GRIDTUNE_PACKAGES": ":".join(packages), **os.environ}


def main() -> NoReturn:
    """Becomes the program, so that signals and exit codes are its own."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    try:
        path = program()
    except Error as error:
        print(f"gridtune: {error}", file=sys.stderr)
        sys.exit(2)
    os.execve(path, [path, *sys.argv[1:]], environment())
