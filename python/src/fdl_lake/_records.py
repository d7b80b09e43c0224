"""The command's JSON, as plain dictionaries. Each may have more members than are named here."""

from typing import Any, TypedDict

Change = dict[str, Any]
"""One change to a definition or to data. Its members depend on its `kind`."""


class _Name(TypedDict):
    name: str


class Author(_Name, total=False):
    email: str


class _Record(TypedDict):
    id: str
    seq: int
    parents: list[str]
    created_at: str
    author: Author
    message: str


class Version(_Record, total=False):
    """A version's record. Only `Repo.log` gives `refs` and `expired`."""

    changes: list[Change]
    size: dict[str, int]
    meta: dict[str, str]
    refs: list[str]
    expired: bool


class Ref(TypedDict):
    name: str
    ref: str
    id: str


class _Redefined(TypedDict, total=False):
    definition: list[Change]


class RowCounts(_Redefined):
    table: str
    added: int
    removed: int
    updated: int


class Conflict(TypedDict):
    table: str
    reason: str
    detail: str
    rows: list[dict[str, Any]]
    count: int


class Check(TypedDict):
    name: str
    outcome: str
    detail: str
    columns: list[str]
    rows: list[list[str | None]]
