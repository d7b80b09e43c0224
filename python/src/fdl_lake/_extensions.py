"""Finds and loads DuckDB's extensions."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ._errors import Error

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def settings() -> dict[str, str]:
    """What DuckDB must be told as it starts."""
    return {"allow_unsigned_extensions": "true"} if _extension_dir() else {}


def environment() -> dict[str, str]:
    """The variables that fdl's own DuckDB needs, beside this program's, to find its extensions."""
    return {}


def _extension_dir() -> str:
    return os.environ.get("FDL_EXTENSION_DIR", "").strip()


def load(con: DuckDBPyConnection, name: str) -> None:
    import duckdb

    try:
        if folder := _extension_dir():
            con.load_extension(os.path.abspath(os.path.join(folder, f"{name}.duckdb_extension")))
        else:
            con.install_extension(name)
            con.load_extension(name)
    except duckdb.Error as problem:
        raise Error(
            f"DuckDB cannot load its {name} extension: {problem}",
            f"Connect to the internet once, or point FDL_EXTENSION_DIR at a folder that has {name}.duckdb_extension"
            f" for DuckDB {duckdb.__version__}.",
        ) from problem
