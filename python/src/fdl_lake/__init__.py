"""Versions of a DuckLake, kept as Git keeps commits. The `fdl` command does the work."""

from ._duckdb import connect, version_of
from ._errors import (
    CheckFailedError,
    ConflictError,
    DamageError,
    Error,
    OutcomeUnknownError,
    RefusedError,
    UsageError,
)
from ._records import Author, Change, Check, Conflict, Ref, RowCounts, Version
from ._repo import Repo, init, open
from ._write import Write

__all__ = [
    "Author",
    "Change",
    "Check",
    "CheckFailedError",
    "Conflict",
    "ConflictError",
    "DamageError",
    "Error",
    "OutcomeUnknownError",
    "Ref",
    "RefusedError",
    "Repo",
    "RowCounts",
    "UsageError",
    "Version",
    "Write",
    "connect",
    "init",
    "open",
    "version_of",
]
