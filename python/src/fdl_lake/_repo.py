"""A repository. Each method runs the command of the same name, or says which."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypedDict, cast

from . import _duckdb, _frames
from ._command import Option, call
from ._declarations import Declared
from ._records import Change, Ref, RowCounts, Version
from ._write import Write

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from typing_extensions import Unpack

Tables = bool | str | Sequence[str]
"""Where one side wins a conflict: everywhere if True, else in the tables that are named."""


class Loading(TypedDict, total=False):
    """The optional arguments of `append`, `overwrite` and `upsert`."""

    message: str | None
    branch: str | None
    author: str | None
    check: bool


def init(location: str | os.PathLike[str]) -> Repo:
    """Starts a repository in a folder or at `s3://bucket/prefix/`. Harmless when repeated."""
    return Repo(call("init", os.path.expanduser(location))["location"])


def open(location: str | os.PathLike[str]) -> Repo:
    """Names a repository. Nothing is read until a method is called."""
    path = os.path.expanduser(location)
    return Repo(path if "://" in path else os.path.abspath(path))


@dataclass(frozen=True)
class Repo:
    """Made by `init` or `open`. A `rev` is any revision, such as `main`, `v3` or `draft~1`."""

    location: str

    def append(self, table: str, frame: object, **how: Unpack[Loading]) -> Version | None:
        """Adds the rows of a pandas or Polars frame, or of any Arrow stream. Returns None if it had none."""
        return self._load(table, frame, how)

    def overwrite(self, table: str, frame: object, **how: Unpack[Loading]) -> Version | None:
        """Replaces a table's rows, and keeps its definition. Returns None if they are the same."""
        return self._load(table, frame, how, overwrite=True)

    def upsert(
        self, table: str, frame: object, key: str | Sequence[str] | None = None, **how: Unpack[Loading]
    ) -> Version | None:
        """Updates the rows that have one of the frame's keys, and adds the others. `key` defaults to the declared."""
        return self._load(table, frame, how, upsert=True, key=key)

    def _load(self, table: str, frame: object, how: Loading, **mode: Option) -> Version | None:
        if unknown := how.keys() - Loading.__annotations__.keys():
            raise TypeError(f"Unexpected argument {min(unknown)!r}")
        return _frames.load(
            self.location,
            table,
            frame,
            message=how.get("message"),
            ref=how.get("branch"),
            author=how.get("author"),
            no_check=not how.get("check", True),
            **mode,
        )

    def write(
        self,
        message: str,
        *,
        branch: str | None = None,
        new_branch: str | None = None,
        author: str | None = None,
        meta: Mapping[str, str] | None = None,
        declare: Declared | None = None,
        tag: str | None = None,
        rebase: bool = False,
        ours: Tables = False,
        theirs: Tables = False,
        check: bool = True,
        work: str | os.PathLike[str] | None = None,
    ) -> Write:
        """`fdl run`, with a `with` block as the job. If the block raises, nothing is published."""
        return Write(
            self.location,
            message,
            declare,
            ref=branch,
            branch=new_branch,
            author=author,
            meta=[f"{key}={value}" for key, value in (meta or {}).items()],
            tag=tag,
            rebase=rebase,
            ours=ours,
            theirs=theirs,
            no_check=not check,
            work=work,
        )

    def read(self, rev: str | None = None, *, at: str | datetime | None = None) -> DuckDBPyConnection:
        """A read-only connection that has one version in use, as `lake`. It stays on that version."""
        time = at.isoformat() if isinstance(at, datetime) else at
        return _duckdb.read(self.location, call("url", self.location, ref=rev, at=time, **{"as": "lake"}))

    def changes(self, table: str, since: str | None, until: str | None = None) -> DuckDBPyRelation:
        """A table's changed rows, each with its `_change_type`. With no `since`, all its rows count as inserted."""
        if since is None:
            return self.read(until).table(table).project("*, 'insert' AS _change_type")
        import duckdb

        # DuckDB holds the file open, and reads it as the rows are taken.
        with tempfile.TemporaryDirectory() as folder:
            file = os.path.join(folder, "changes.duckdb")
            call("diff", self.location, since, until, feed=table, into=file)
            return duckdb.connect(file, read_only=True, config={"temp_directory": ".tmp"}).table("feed")

    def log(self, rev: str | None = None, *, limit: int | None = None, table: str | None = None) -> list[Version]:
        """Versions, newest first. With `table`, only those that changed it."""
        return cast(list[Version], call("log", self.location, ref=rev, max_count=limit, table=table))

    def branches(self) -> list[Ref]:
        return cast(list[Ref], call("branch", self.location))

    def branch(self, name: str, rev: str | None = None) -> Ref:
        """Creates a branch, by default at the default branch's tip."""
        return cast(Ref, call("branch", self.location, name, rev))

    def delete_branch(self, name: str) -> Ref:
        return cast(Ref, call("branch", self.location, name, delete=True))

    def tags(self) -> list[Ref]:
        return cast(list[Ref], call("tag", self.location))

    def tag(self, name: str, rev: str | None = None) -> Ref:
        """Creates a tag, by default at the default branch's tip."""
        return cast(Ref, call("tag", self.location, name, rev))

    def delete_tag(self, name: str) -> Ref:
        return cast(Ref, call("tag", self.location, name, delete=True))

    def merge(
        self,
        rev: str,
        *,
        into: str | None = None,
        message: str | None = None,
        author: str | None = None,
        ours: Tables = False,
        theirs: Tables = False,
        check: bool = True,
    ) -> Version | None:
        """Publishes `rev`'s changes on a branch, which is "ours". Returns None if it had them all."""
        with tempfile.TemporaryDirectory() as folder:
            work = os.path.join(folder, "work.sqlite")
            call("checkout", self.location, work, ref=into)
            done = call(
                "merge", work, rev, message=message, author=author, ours=ours, theirs=theirs, no_check=not check
            )
        return cast(Version | None, done["version"])

    def diff(self, old: str, new: str | None = None) -> list[Change]:
        """What differs between two versions. `new` defaults to the default branch."""
        return cast(list[Change], call("diff", self.location, old, new))

    def diff_stat(self, old: str, new: str | None = None) -> list[RowCounts]:
        """How many rows each table gained, lost and had updated, and its changes of `definition` if it has any."""
        return cast(list[RowCounts], call("diff", self.location, old, new, stat=True))

    def diff_cells(self, table: str, old: str, new: str | None = None) -> list[dict[str, Any]]:
        """A table's changed rows, with the old and new value of each changed cell."""
        return cast(list[dict[str, Any]], call("diff", self.location, old, new, cells=table))
