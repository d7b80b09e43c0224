"""The methods of `Repo` that keep a repository small and whole, and write its pages."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Literal, cast, overload

from . import _merging, _values
from ._command import Call, call, words
from ._errors import DamageError
from ._records import (
    ExpirePlan,
    ExpireResult,
    PrunePlan,
    PruneResult,
    RepairResult,
    SiteResult,
    VerifyResult,
    Version,
)
from ._values import Place, Time


class Upkeep:
    location: str

    def compact(
        self,
        table: str | None = None,
        *,
        all: bool = False,
        branch: str | None = None,
        author: str | None = None,
        check: bool = True,
    ) -> Version | None:
        """Publishes the same rows in fewer files. Returns None if there was nothing to do."""
        return _merging.publish(
            "compact", self.location, branch, table=table, all=all, author=author, no_check=not check
        )

    @overload
    def expire(
        self, *revs: str, keep: int | None = None, since: Time | None = None, dry_run: Literal[False] = False
    ) -> ExpireResult: ...
    @overload
    def expire(
        self, *revs: str, keep: int | None = None, since: Time | None = None, dry_run: Literal[True]
    ) -> ExpirePlan: ...
    def expire(
        self, *revs: str, keep: int | None = None, since: Time | None = None, dry_run: bool = False
    ) -> ExpireResult | ExpirePlan:
        """Takes versions out of retention: those that are named, or those that `keep` and `since` do not keep."""
        done = call("expire", self.location, *revs, keep=keep, since=_values.since(since), dry_run=dry_run)
        return cast(ExpireResult | ExpirePlan, done)

    @overload
    def prune(
        self,
        *,
        keep: int | None = None,
        since: Time | None = None,
        grace: str | timedelta | None = None,
        dry_run: Literal[True] = True,
    ) -> PrunePlan: ...
    @overload
    def prune(
        self,
        *,
        keep: int | None = None,
        since: Time | None = None,
        grace: str | timedelta | None = None,
        dry_run: Literal[False],
    ) -> PruneResult: ...
    def prune(
        self,
        *,
        keep: int | None = None,
        since: Time | None = None,
        grace: str | timedelta | None = None,
        dry_run: bool = True,
    ) -> PrunePlan | PruneResult:
        """Plans to expire versions and delete the files that only they name. Only `dry_run=False` does so."""
        done = call(
            "prune",
            self.location,
            keep=keep,
            since=_values.since(since),
            grace=_values.time(grace),
            yes=dry_run is False,
        )
        return cast(PrunePlan | PruneResult, done)

    def verify(self, *, deep: bool = False, pin: str | None = None) -> VerifyResult:
        """Looks for damage, and returns what it finds. `deep` also hashes every data file. A wrong `pin` raises."""
        verifying = Call(words=words("verify", self.location, deep=deep, pin=pin))
        return cast(VerifyResult, verifying.finish(accept=[DamageError.exit_code]))

    def repair(
        self, *, refs: Mapping[str, str] | None = None, work: Place | None = None, dry_run: bool = True
    ) -> RepairResult:
        """Plans a way out of damage. Only `dry_run=False` takes it, and raises if `refs` leaves a ref undecided."""
        yes = dry_run is False
        catalog = None if work is None else _values.place(work)
        repairing = Call(words=words("repair", self.location, set=_values.pairs(refs), work=catalog, yes=yes))
        done = repairing.finish(
            lambda: self.repair(refs=refs, work=catalog, dry_run=dry_run), accept=[] if yes else [DamageError.exit_code]
        )
        return cast(RepairResult, done)

    def site(self, *, base: str | None = None, rows: bool = True) -> SiteResult:
        """Writes the repository's pages into it, for a static host at the address `base`."""
        return cast(SiteResult, call("site", self.location, base=base, no_rows=not rows))
