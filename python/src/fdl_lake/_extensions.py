"""Finds and loads DuckDB's extensions, by the same rules as the Java class ExtensionFolder."""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import Error

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_VARIABLE = "FDL_EXTENSION_DIR"
# With an extension's name, the Python package that holds its signed build.
_PACKAGE = "duckdb_extension_"

# Checking a signature takes ten times as long as loading, so a process does it only once for each folder and name.
_checked: set[tuple[Path | None, str]] = set()


def needed(location: str, *, writing: bool) -> list[str]:
    """The extensions for a lake at a location."""
    return ["ducklake", *(["sqlite_scanner"] if writing else []), *(["httpfs"] if "://" in location else [])]


def settings(names: list[str]) -> dict[str, str]:
    """What a DuckDB that will `load` these must be told as it starts."""
    folder = _folder()
    unchecked = _is_hand_picked(folder) or all((folder, name) in _checked for name in names)
    return {"allow_unsigned_extensions": "true"} if unchecked else {}


def environment() -> dict[str, str]:
    """The variables that fdl's own DuckDB needs, beside this program's, to find its extensions."""
    folder = _folder()
    return {_VARIABLE: str(folder)} if folder else {}


def load(con: DuckDBPyConnection, names: list[str]) -> None:
    for name in names:
        _load(con, name)
        _checked.add((_folder(), name))
    if not _is_hand_picked(_folder()):
        con.execute("SET allow_unsigned_extensions = false")


def _load(con: DuckDBPyConnection, name: str) -> None:
    import duckdb

    try:
        if file := _file_of(con, name):
            con.load_extension(str(file))
        else:
            # Nothing may be downloaded while signatures go unchecked.
            if (_folder(), name) not in _checked:
                con.install_extension(name)
            con.load_extension(name)
    except duckdb.Error as problem:
        raise Error(
            f"DuckDB cannot load its {name} extension: {problem}",
            f"Connect to the internet once, install the wheel with its [offline] extra, or point {_VARIABLE} at a"
            f" folder that has {name}.duckdb_extension for DuckDB {duckdb.__version__}.",
        ) from problem


def _folder() -> Path | None:
    """The folder that the user named, or else the one where pip put the packages of the [offline] extra."""
    if named := os.environ.get(_VARIABLE, "").strip():
        return Path(named).absolute()
    package = importlib.util.find_spec(_PACKAGE + "ducklake")
    return Path(package.origin).parents[1] if package and package.origin else None


def _is_hand_picked(folder: Path | None) -> bool:
    return folder is not None and not _holds_packages(folder)


def _holds_packages(folder: Path) -> bool:
    return (folder / f"{_PACKAGE}ducklake").is_dir()


def _file_of(con: DuckDBPyConnection, name: str) -> Path | None:
    """The file to load, or None if DuckDB is to install the extension."""
    folder = _folder()
    if not folder:
        return None
    file = f"{name}.duckdb_extension"
    [(version, platform)] = con.execute("SELECT version(), platform FROM pragma_platform()").fetchall()
    if _holds_packages(folder):
        packaged = Path(folder, _PACKAGE + name, "extensions", version, file)
        return packaged if packaged.exists() else None
    for_this_duckdb = Path(folder, version, platform, file)
    return for_this_duckdb if for_this_duckdb.exists() else folder / file
