"""A database of results, and the two calls that need no handle to one."""

from __future__ import annotations

from . import _native
from ._answer import Answer, ask
from ._kernel import Kernel
from ._native import InvalidArgumentError, Size, library
from ._source import Connection, Device, Path, Source, Types, types_text


class Database:
    """It remembers what it has read, so open another to see results that were stored since.

    With no path it is $GRIDTUNE_DB, else the file that the gridtune command uses.
    """

    def __init__(self, path: Path = None) -> None:
        self._connection: Connection | None = Connection(path)

    @property
    def _handle(self) -> Connection:
        connection = self._connection
        if connection is None:
            raise InvalidArgumentError("the database is closed")
        return connection

    def query(
        self,
        name: str,
        size: Size,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
        objective: str | None = None,
        definition: str | None = None,
    ) -> Answer:
        """Needs no GPU. `device` is part of a name in the database, or the index of a GPU here.

        `types` picks a signature, as in "T=f16" or {"T": "f16"}; by default the one tuned last.
        `objective` is "time", "energy" or "function"; by default time, if that has results.
        `definition` is a Kernel's, which then answers in place of the current one.
        """
        connection = self._handle  # which owns the answer's strings
        options = Source(
            connection.path, name, device, warm, chained, types_text(types), objective, definition
        ).options()

        def query_nd(dims: object, rank: int, *results: object) -> None:
            library().gt_query_nd(connection, _native.text(name), dims, rank, options, *results)

        return ask(query_nd, size)

    def load(
        self,
        name: str,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
        objective: str | None = None,
        definition: str | None = None,
    ) -> Kernel:
        """Loads a kernel onto the current GPU, or onto the one whose index is `device`.

        Without `types` a call picks the signature by its arrays' dtypes, among those of the same
        script and options.
        """
        connection = self._handle
        source = Source(
            connection.path, name, device, warm, chained, types_text(types), objective, definition
        )
        return Kernel(source, connection)

    def close(self) -> None:
        """The kernels that it loaded stay usable."""
        self._connection = None

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def query(
    name: str,
    size: Size,
    *,
    db: Path = None,
    device: Device = None,
    warm: bool = False,
    chained: bool = False,
    types: Types = None,
    objective: str | None = None,
    definition: str | None = None,
) -> Answer:
    """Opens the database for one Database.query."""
    with Database(db) as database:
        return database.query(
            name,
            size,
            device=device,
            warm=warm,
            chained=chained,
            types=types,
            objective=objective,
            definition=definition,
        )


def load(
    name: str,
    *,
    db: Path = None,
    device: Device = None,
    warm: bool = False,
    chained: bool = False,
    types: Types = None,
    objective: str | None = None,
    definition: str | None = None,
) -> Kernel:
    """Opens the database for one Database.load."""
    with Database(db) as database:
        return database.load(
            name,
            device=device,
            warm=warm,
            chained=chained,
            types=types,
            objective=objective,
            definition=definition,
        )
