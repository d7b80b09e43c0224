"""The methods of `Repo` that keep a repository small and whole, and write its pages."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, TypedDict, cast, overload

from . import _merging, _values
from ._command import Call, Option, call, words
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

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Keeping(TypedDict, total=False):
    """Which versions `expire` and `prune` keep. With none of these, what the lake declares."""

    keep: int | None
    since: Time | None
    keep_daily: int | None
    keep_weekly: int | None
    keep_monthly: int | None
    keep_yearly: int | None


def _flags(rules: Keeping) -> dict[str, Option]:
    _values.require_known(rules, Keeping)
    return cast(dict[str, Option], {**rules, "since": _values.since(rules.get("since"))})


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
    def expire(self, *revs: str, dry_run: Literal[False] = False, **rules: Unpack[Keeping]) -> ExpireResult: ...
    @overload
    def expire(self, *revs: str, dry_run: Literal[True], **rules: Unpack[Keeping]) -> ExpirePlan: ...
    def expire(self, *revs: str, dry_run: bool = False, **rules: Unpack[Keeping]) -> ExpireResult | ExpirePlan:
        """Takes versions out of retention: those that are named, or those that the rules do not keep."""
        return cast(ExpireResult | ExpirePlan, call("expire", self.location, *revs, dry_run=dry_run, **_flags(rules)))

    @overload
    def prune(
        self, *, grace: str | timedelta | None = None, dry_run: Literal[True] = True, **rules: Unpack[Keeping]
    ) -> PrunePlan: ...
    @overload
    def prune(
        self, *, grace: str | timedelta | None = None, dry_run: Literal[False], **rules: Unpack[Keeping]
    ) -> PruneResult: ...
    def prune(
        self, *, grace: str | timedelta | None = None, dry_run: bool = True, **rules: Unpack[Keeping]
    ) -> PrunePlan | PruneResult:
        """Plans to expire versions and delete the files that only they name. Only `dry_run=False` does so."""
        done = call("prune", self.location, grace=_values.time(grace), yes=dry_run is False, **_flags(rules))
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
