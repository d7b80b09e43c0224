"""The methods of `Repo` that deal with other copies of it."""

from typing import cast

from . import _values
from ._command import call
from ._records import CloneStatus, FetchResult, MirrorResult, SyncResult
from ._values import Place, Tables


class Copies:
    location: str

    def mirror(self, to: Place) -> MirrorResult:
        """Copies the repository to another place, sending only what is missing there."""
        return cast(MirrorResult, call("mirror", self.location, _values.place(to)))

    def sync(
        self,
        origin: Place | None = None,
        *,
        dry_run: bool = False,
        ours: Tables = False,
        theirs: Tables = False,
        author: str | None = None,
        check: bool = True,
    ) -> SyncResult:
        """Brings the origin's changes in, merges where both have moved, and sends ours back."""
        other = None if origin is None else _values.place(origin)
        done = call(
            "sync", self.location, other, dry_run=dry_run, ours=ours, theirs=theirs, author=author, no_check=not check
        )
        return cast(SyncResult, done)

    def status(self) -> CloneStatus:
        """How far a clone is ahead of its origin, and behind it."""
        return cast(CloneStatus, call("status", self.location))

    def fetch(
        self, source: Place, branch: str, name: str | None = None, *, max_size: str | None = None, check: bool = True
    ) -> FetchResult:
        """Takes one branch from a fork, which is not trusted, and calls it `name`. `max_size` is like `20GB`."""
        both = branch if name is None else f"{branch}:{name}"
        done = call("fetch", self.location, _values.place(source), both, max_size=max_size, no_check=not check)
        return cast(FetchResult, done)
