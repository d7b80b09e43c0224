"""A version's tables, as Iceberg's readers find them."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypedDict

from ._errors import Error


class IcebergTable(TypedDict):
    table: str
    metadata: str
    mode: Literal["direct", "converted"]


class IcebergExport(Mapping[str, str]):
    """The location of each table's metadata file, by the table's name. That may leave out `main.`.

    `left_out` has the reason for each table or view that Iceberg cannot show. `settings` are what a reader needs
    beside a location that was exported with a `base`.
    """

    def __init__(self, done: dict[str, Any]) -> None:
        self.catalog: str = done["catalog"]
        self.version: str = done["version"]
        self.tables: list[IcebergTable] = done["tables"]
        self.left_out: dict[str, str] = {one["table"]: one["reason"] for one in done["left_out"]}
        self.settings: dict[str, str] = done["settings"]

    def __getitem__(self, table: str) -> str:
        for name in (table, f"main.{table}"):
            found = [known["metadata"] for known in self.tables if known["table"] == name]
            if name in self.left_out:
                raise _NoTableError(f"Iceberg cannot show {name}: {self.left_out[name]}", "Read it with Repo.read.")
            if len(found) > 1:
                raise _NoTableError(f"Two tables are called {name}", "Take its location from .tables.")
            if found:
                return found[0]
        raise _NoTableError(f"There is no table {table}", f"This version has: {', '.join(self) or 'none'}.")

    def __iter__(self) -> Iterator[str]:
        return (known["table"] for known in self.tables)

    def __len__(self) -> int:
        return len(self.tables)


class _NoTableError(Error, KeyError):
    """A mapping must raise a KeyError."""
