"""A repository. Each method runs the command of the same name, or says which."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, cast

from . import _duckdb
from ._command import call
from ._records import Change, Ref, RowCounts, Version
from ._write import Write

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Tables = bool | str | Sequence[str]
"""Where one side wins a conflict: everywhere if True, else in the tables that are named."""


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

    def write(
        self,
        message: str,
        *,
        branch: str | None = None,
        new_branch: str | None = None,
        author: str | None = None,
        meta: Mapping[str, str] | None = None,
        declare: str | os.PathLike[str] | None = None,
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
            message=message,
            ref=branch,
            branch=new_branch,
            author=author,
            meta=[f"{key}={value}" for key, value in (meta or {}).items()],
            declare=declare,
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
        found = call("url", self.location, ref=rev, at=time, **{"as": "lake"})
        con = _duckdb.start(self.location, writing=False)
        _duckdb.give_token(con, found["url"], found.get("secret"))
        return _duckdb.use(con, found["attach"])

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
