"""A working catalog that lasts. Each method runs the command of the same name, or says which."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from . import _declarations, _duckdb, _merging, _values
from ._command import Call, Option, call, words
from ._declarations import Declared
from ._errors import CheckFailedError
from ._merging import Merging
from ._records import (
    CellChange,
    Change,
    Check,
    CommitResult,
    Declarations,
    MergeResult,
    OpenConflict,
    PullResult,
    PushResult,
    RowCounts,
    Status,
)
from ._values import Place, Tables

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from typing_extensions import Unpack


def open_work(path: Place) -> Work:
    """Goes on with a working catalog as it is, with any work that is not yet committed or pushed."""
    file = _values.place(path)
    # Only a checkout prints the ATTACH, and it refuses unsaved work. The catalog has recorded its data path.
    attach = (
        "ATTACH '" + f"ducklake:{file}".replace("'", "''") + "' AS lake (CREATE_IF_NOT_EXISTS false,"
        " META_TYPE 'sqlite', DATA_INLINING_ROW_LIMIT 0, META_JOURNAL_MODE 'WAL', BUSY_TIMEOUT 5000)"
    )
    return Work(file, call("status", file)["repository"], attach)


def run_checks(target: str, **revision: Option) -> list[Check]:
    """A check that fails is a result here. `target` is a working catalog or a repository."""
    checking = Call(words=words("check", target, **revision))
    return cast(list[Check], checking.finish(accept=[CheckFailedError.exit_code])["checks"])


@dataclass(frozen=True)
class Work:
    """Made by `Repo.checkout` or `open_work`. `path` is its SQLite file, and `location` its repository's."""

    path: str
    location: str
    _attach: str = field(repr=False, compare=False)

    def connect(self) -> DuckDBPyConnection:
        """A connection that has the lake in use, for writing. It may stay open through the other methods."""
        return _duckdb.use(_duckdb.start(self.location, writing=True), self._attach)

    def status(self) -> Status:
        return cast(Status, call("status", self.path))

    def declare(self, declared: Declared) -> Declarations:
        """Replaces all declarations. The next commit checks and publishes them."""
        with _declarations.as_file(declared) as file:
            return cast(Declarations, call("declare", self.path, file))

    def declarations(self) -> Declarations:
        return cast(Declarations, call("declare", self.path))

    def check(self) -> list[Check]:
        """Runs the declared checks, and returns the outcome of each."""
        return run_checks(self.path)

    def commit(
        self,
        message: str,
        *,
        push: bool = True,
        new_branch: str | None = None,
        author: str | None = None,
        meta: Mapping[str, str] | None = None,
        rebase: bool = False,
        ours: Tables = False,
        theirs: Tables = False,
        check: bool = True,
        resolved: bool = False,
        if_changed: bool = False,
        forget_snapshots: bool = False,
        allow_encrypted: bool = False,
    ) -> CommitResult:
        """Makes a version of what DuckDB has committed, and pushes it with any that were waiting."""
        done = call(
            "commit",
            self.path,
            message=message,
            no_push=not push,
            branch=new_branch,
            author=author,
            meta=_values.pairs(meta),
            rebase=rebase,
            ours=ours,
            theirs=theirs,
            no_check=not check,
            resolved=resolved,
            if_changed=if_changed,
            forget_snapshots=forget_snapshots,
            allow_encrypted=allow_encrypted,
        )
        return cast(CommitResult, done)

    def push(
        self,
        *,
        new_branch: str | None = None,
        rebase: bool = False,
        ours: Tables = False,
        theirs: Tables = False,
        check: bool = True,
    ) -> PushResult:
        """Publishes the waiting versions, all or none."""
        done = call("push", self.path, branch=new_branch, rebase=rebase, ours=ours, theirs=theirs, no_check=not check)
        return cast(PushResult, done)

    def pull(self, *, ours: Tables = False, theirs: Tables = False, check: bool = True) -> PullResult:
        """Catches up with the branch, and keeps the catalog's own work."""
        return cast(PullResult, call("pull", self.path, ours=ours, theirs=theirs, no_check=not check))

    def merge(self, rev: str, *, commit: bool = True, dry_run: bool = False, **how: Unpack[Merging]) -> MergeResult:
        """Publishes `rev`'s changes. With `commit=False` they wait here, and conflicts are returned, not raised."""
        return self._combine("merge", rev, commit, dry_run, how)

    def cherry_pick(
        self, rev: str, *, commit: bool = True, dry_run: bool = False, **how: Unpack[Merging]
    ) -> MergeResult:
        """Merges the changes of one version, without those before it."""
        return self._combine("cherry-pick", _merging.pinned(self.location, rev), commit, dry_run, how)

    def undo(self, rev: str, *, commit: bool = True, dry_run: bool = False, **how: Unpack[Merging]) -> MergeResult:
        """`fdl revert`: merges the opposite of one version's changes."""
        return self._combine("revert", _merging.pinned(self.location, rev), commit, dry_run, how)

    def _combine(self, verb: str, rev: str, commit: bool, dry_run: bool, how: Merging) -> MergeResult:
        line = words(verb, self.path, rev, no_commit=not commit, dry_run=dry_run, **_merging.options(how))
        return _merging.result(Call(words=line), lambda: self._combine(verb, rev, commit, dry_run, how))

    def conflicts(self) -> list[OpenConflict]:
        """All conflicts of the open merge. Correct them with SQL, and commit with `resolved=True`."""
        return cast(list[OpenConflict], call("conflicts", self.path))

    def diff(self) -> list[Change]:
        """What is not committed. The other `diff` methods tell it in the forms of those of `Repo`."""
        return cast(list[Change], call("diff", self.path))

    def diff_stat(self) -> list[RowCounts]:
        return cast(list[RowCounts], call("diff", self.path, stat=True))

    def diff_cells(self, table: str) -> list[CellChange]:
        return cast(list[CellChange], call("diff", self.path, cells=table))

    def diff_rows(self, table: str) -> list[dict[str, Any]]:
        return cast(list[dict[str, Any]], call("diff", self.path, rows=table))
