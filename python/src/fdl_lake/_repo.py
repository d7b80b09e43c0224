"""A repository. Each method runs the command of the same name, or says which."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast, overload

from . import _duckdb, _frames, _merging, _values
from ._command import Option, call
from ._copies import Copies
from ._declarations import Declared
from ._errors import Error
from ._iceberg import IcebergExport
from ._merging import Merging
from ._records import (
    CellChange,
    CellOrigin,
    Change,
    Check,
    Declarations,
    MergeResult,
    MovedBranch,
    Ref,
    RowCounts,
    ShowResult,
    Version,
)
from ._sheets import Sheets
from ._upkeep import Upkeep
from ._values import Place, Tables, Time
from ._work import Work, run_checks
from ._write import Write

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from typing_extensions import Unpack


class Loading(TypedDict, total=False):
    """The optional arguments of `append`, `overwrite` and `upsert`."""

    message: str | None
    branch: str | None
    author: str | None
    check: bool


def init(
    location: Place,
    *,
    data_dir: str | None = None,
    source: Place | None = None,
    source_data: Place | None = None,
    message: str | None = None,
    author: str | None = None,
    allow_encrypted: bool = False,
    check: bool = True,
) -> Repo:
    """Starts a repository in a folder or at `s3://bucket/prefix/`. Harmless when repeated.

    `source` is a DuckLake's catalog file or another repository, to copy in as version 1. The later arguments need it.
    """
    done = call(
        "init",
        os.path.expanduser(location),
        data_dir=data_dir,
        from_data=None if source_data is None else _values.place(source_data),
        message=message,
        author=author,
        allow_encrypted=allow_encrypted,
        no_check=not check,
        **{"from": None if source is None else os.path.expanduser(source)},
    )
    return Repo(done["location"])


def clone(source: Place, location: Place, *, depth: int | None = None, pin: str | None = None) -> Repo:
    """Copies a repository, which becomes the origin. `depth=1` takes just the tips. A wrong `pin` raises."""
    return Repo(call("clone", _values.place(source), _values.place(location), depth=depth, pin=pin)["location"])


def open(location: Place) -> Repo:
    """Names a repository. Nothing is read until a method is called."""
    return Repo(_values.place(location))


@dataclass(frozen=True)
class Repo(Copies, Sheets, Upkeep):
    """Made by `init`, `clone` or `open`. A `rev` is any revision, such as `main`, `v3` or `draft~1`."""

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
        _values.require_known(how, Loading)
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
        work: Place | None = None,
        merge: str | None = None,
        inputs: Mapping[str, Place] | None = None,
        if_inputs_changed: bool = False,
        dry_run: bool = False,
    ) -> Write:
        """`fdl run`, with a `with` block as the job. If the block raises, nothing is published.

        Each of `inputs` is a repository's location, which `@REV` may follow.
        """
        return Write(
            self.location,
            message,
            declare,
            ref=branch,
            branch=new_branch,
            author=author,
            meta=_values.pairs(meta),
            tag=tag,
            rebase=rebase,
            ours=ours,
            theirs=theirs,
            no_check=not check,
            work=work,
            merge=merge,
            input=[f"{name}={_values.place(place)}" for name, place in (inputs or {}).items()],
            if_inputs_changed=if_inputs_changed,
            dry_run=dry_run,
        )

    def checkout(self, path: Place, rev: str | None = None, *, at: Time | None = None, force: bool = False) -> Work:
        """Makes a working catalog, or gives one another version. Only `force` discards its unsaved work."""
        file = _values.place(path)
        done = call("checkout", self.location, file, ref=rev, at=_values.time(at), force=force)
        return Work(file, self.location, done["attach"])

    def declare(
        self,
        declared: Declared,
        *,
        message: str = "Change the declarations",
        branch: str | None = None,
        author: str | None = None,
        check: bool = True,
    ) -> Version | None:
        """Publishes declarations in place of all earlier ones. Returns None if they are the same."""
        write = self.write(message, declare=declared, branch=branch, author=author, check=check, rebase=True)
        with write:
            pass
        return write.version

    def declarations(self, rev: str | None = None, *, at: Time | None = None) -> Declarations:
        return cast(Declarations, call("declare", self.location, ref=rev, at=_values.time(at)))

    def check(self, rev: str | None = None, *, at: Time | None = None) -> list[Check]:
        """Runs a version's declared checks, and returns the outcome of each."""
        return run_checks(self.location, ref=rev, at=_values.time(at))

    def read(self, rev: str | None = None, *, at: Time | None = None) -> DuckDBPyConnection:
        """A read-only connection that has one version in use, as `lake`. It stays on that version."""
        return _duckdb.read(self.location, call("url", self.location, ref=rev, at=_values.time(at), **{"as": "lake"}))

    def url(self, rev: str | None = None, *, at: Time | None = None, base: Place | None = None) -> str:
        """Where a version's catalog is. `base` is where readers find the repository, if not where you do."""
        return cast(str, call("url", self.location, ref=rev, at=_values.time(at), base=base)["url"])

    def attach(
        self,
        rev: str | None = None,
        *,
        at: Time | None = None,
        base: Place | None = None,
        name: str | None = None,
        follow: bool = False,
    ) -> str:
        """`fdl url --attach`: the SQL with which any DuckDB reads a version or, with `follow`, a branch's tip."""
        found = call("url", self.location, ref=rev, at=_values.time(at), base=base, follow=follow, **{"as": name})
        return cast(str, found["attach"])

    def iceberg(self, rev: str | None = None, *, at: Time | None = None, base: str | None = None) -> IcebergExport:
        """Exports a version for other engines, as in `polars.scan_iceberg(repo.iceberg()["towns"])`."""
        return IcebergExport(call("iceberg", self.location, ref=rev, at=_values.time(at), base=base))

    def changes(self, table: str, since: str | None, until: str | None = None) -> DuckDBPyRelation:
        """A table's changed rows, each with its `_change_type`. With no `since`, all its rows count as inserted."""
        if since is None:
            rows = self.read(until).table(table)
            if "_change_type" in map(str.lower, rows.columns):
                raise Error("The table has a column _change_type of its own", "Rename that column.")
            return rows.project("*, 'insert' AS _change_type")
        import duckdb

        # DuckDB holds the file open, and reads it as the rows are taken.
        with tempfile.TemporaryDirectory() as folder:
            file = os.path.join(folder, "changes.duckdb")
            call("diff", self.location, since, until, feed=table, into=file)
            return duckdb.connect(file, read_only=True, config={"temp_directory": ".tmp"}).table("feed")

    def log(
        self,
        rev: str | None = None,
        *,
        at: Time | None = None,
        all: bool = False,
        limit: int | None = None,
        table: str | None = None,
    ) -> list[Version]:
        """Versions, newest first: of a revision, a range `A..B`, or `all` refs. With `table`, those that changed it."""
        found = call("log", self.location, ref=rev, at=_values.time(at), all=all, max_count=limit, table=table)
        return cast(list[Version], found)

    def show(self, rev: str | None = None, *, at: Time | None = None) -> ShowResult:
        """A version's record, with all its changes, its tables and its declarations."""
        return cast(ShowResult, call("show", self.location, ref=rev, at=_values.time(at)))

    def blame(
        self, table: str, where: str, rev: str | None = None, *, at: Time | None = None, column: str | None = None
    ) -> list[CellOrigin]:
        """Which version gave each cell its value, in the rows that meet the SQL condition `where`."""
        found = call("blame", self.location, table, where=where, column=column, ref=rev, at=_values.time(at))
        return cast(list[CellOrigin], found)

    def branches(self) -> list[Ref]:
        return cast(list[Ref], call("branch", self.location))

    def branch(self, name: str, rev: str | None = None) -> Ref:
        """Creates a branch, by default at the default branch's tip."""
        return cast(Ref, call("branch", self.location, name, rev))

    def move_branch(self, name: str, rev: str) -> MovedBranch:
        """Sets a branch to any version. To undo that, move it to the result's `previous`."""
        return cast(MovedBranch, call("branch", self.location, name, _merging.pinned(self.location, rev), move=True))

    def delete_branch(self, name: str) -> Ref:
        return cast(Ref, call("branch", self.location, name, delete=True))

    def tags(self) -> list[Ref]:
        return cast(list[Ref], call("tag", self.location))

    def tag(self, name: str, rev: str | None = None) -> Ref:
        """Creates a tag, by default at the default branch's tip."""
        return cast(Ref, call("tag", self.location, name, rev))

    def delete_tag(self, name: str) -> Ref:
        return cast(Ref, call("tag", self.location, name, delete=True))

    @overload
    def merge(
        self, rev: str, *, into: str | None = None, dry_run: Literal[False] = False, **how: Unpack[Merging]
    ) -> Version | None: ...
    @overload
    def merge(
        self, rev: str, *, into: str | None = None, dry_run: Literal[True], **how: Unpack[Merging]
    ) -> MergeResult: ...
    def merge(
        self, rev: str, *, into: str | None = None, dry_run: bool = False, **how: Unpack[Merging]
    ) -> MergeResult | Version | None:
        """Publishes `rev`'s changes on a branch, which is "ours". Returns None if it had them all.

        A dry run publishes nothing, and returns the changes and the conflicts.
        """
        return _merging.on_branch("merge", self.location, rev, into, dry_run, how)

    @overload
    def cherry_pick(
        self, rev: str, *, into: str | None = None, dry_run: Literal[False] = False, **how: Unpack[Merging]
    ) -> Version | None: ...
    @overload
    def cherry_pick(
        self, rev: str, *, into: str | None = None, dry_run: Literal[True], **how: Unpack[Merging]
    ) -> MergeResult: ...
    def cherry_pick(
        self, rev: str, *, into: str | None = None, dry_run: bool = False, **how: Unpack[Merging]
    ) -> MergeResult | Version | None:
        """Like `merge`, for the changes of one version without those before it."""
        return _merging.on_branch("cherry-pick", self.location, rev, into, dry_run, how)

    @overload
    def undo(
        self, rev: str, *, branch: str | None = None, dry_run: Literal[False] = False, **how: Unpack[Merging]
    ) -> Version | None: ...
    @overload
    def undo(
        self, rev: str, *, branch: str | None = None, dry_run: Literal[True], **how: Unpack[Merging]
    ) -> MergeResult: ...
    def undo(
        self, rev: str, *, branch: str | None = None, dry_run: bool = False, **how: Unpack[Merging]
    ) -> MergeResult | Version | None:
        """`fdl revert REV`: like `merge`, for the opposite of one version's changes. Later versions' changes stay."""
        return _merging.on_branch("revert", self.location, rev, branch, dry_run, how)

    def revert(
        self,
        *,
        to: str,
        branch: str | None = None,
        message: str | None = None,
        author: str | None = None,
        check: bool = True,
    ) -> Version | None:
        """Publishes an old version's contents again. Returns None if the branch has just those."""
        old = _merging.pinned(self.location, to)
        return _merging.publish(
            "revert", self.location, branch, to=old, message=message, author=author, no_check=not check
        )

    def diff(self, old: str, new: str | None = None) -> list[Change]:
        """What differs between two versions. `new` defaults to the default branch."""
        return cast(list[Change], call("diff", self.location, old, new))

    def diff_stat(self, old: str, new: str | None = None) -> list[RowCounts]:
        """How many rows each table gained, lost and had updated, and its changes of `definition` if it has any."""
        return cast(list[RowCounts], call("diff", self.location, old, new, stat=True))

    def diff_cells(self, table: str, old: str, new: str | None = None) -> list[CellChange]:
        """A table's changed rows, with the old and new value of each changed cell."""
        return cast(list[CellChange], call("diff", self.location, old, new, cells=table))

    def diff_rows(self, table: str, old: str, new: str | None = None) -> list[dict[str, Any]]:
        """The rows that a table lost and gained, as JSON holds them. `changes` keeps the table's own types."""
        return cast(list[dict[str, Any]], call("diff", self.location, old, new, rows=table))
