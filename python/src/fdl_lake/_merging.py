"""Runs the commands that make a version out of others: merge, cherry-pick, revert and compact."""

import functools
import re
from collections.abc import Callable
from typing import TypedDict, cast

from ._command import Call, Option, call, words
from ._errors import RefusedError
from ._records import MergeResult, Version
from ._values import Tables, require_known


class Merging(TypedDict, total=False):
    """The optional arguments of `merge`, `cherry_pick` and `undo`. Only `merge` takes `ff_only`."""

    message: str | None
    author: str | None
    ours: Tables
    theirs: Tables
    check: bool
    ff_only: bool


def options(how: Merging) -> dict[str, Option]:
    require_known(how, Merging)
    return {
        "message": how.get("message"),
        "author": how.get("author"),
        "ours": how.get("ours"),
        "theirs": how.get("theirs"),
        "no_check": not how.get("check", True),
        "ff_only": how.get("ff_only"),
    }


def pinned(location: str, rev: str) -> str:
    """Names a version so that a second try finds the same one. Undoing `main` twice would undo the undo."""
    # A number stays with its version, and only the command knows on which branch it counts.
    if re.fullmatch(r"v\d+(~\d*)*", rev):
        return rev
    return next((version["id"] for version in call("log", location, ref=rev, max_count=1)), rev)


def result(running: Call, settle: Callable[[], object]) -> MergeResult:
    """A dry run or an open merge exits 3 if it has conflicts, and has a result all the same."""
    done = running.finish(settle, accept=[RefusedError.exit_code])
    return cast(MergeResult, done if "up_to_date" in done else running.finish())


def on_branch(
    verb: str, location: str, rev: str, branch: str | None, dry_run: bool, how: Merging
) -> MergeResult | Version | None:
    """Runs a merge, cherry-pick or revert straight in a repository."""
    flags = options(how)
    # A merge's message quotes `rev`, and merging again never brings a change twice.
    source = rev if verb == "merge" else pinned(location, rev)

    def start() -> Call:
        return Call(words=words(verb, location, source, branch=branch, dry_run=dry_run, **flags))

    if not dry_run:
        return _publish_once(location, branch, start)
    return result(start(), lambda: on_branch(verb, location, source, branch, dry_run, how))


def publish(verb: str, location: str, branch: str | None, **flags: Option) -> Version | None:
    """Runs a command that needs no working catalog, and returns the version that it made."""
    return _publish_once(location, branch, lambda: Call(words=words(verb, location, branch=branch, **flags)))


def _publish_once(location: str, branch: str | None, start: Callable[[], Call]) -> Version | None:
    """An unknown outcome is settled by finding an earlier try's version on the branch, or else by another try."""
    tries: list[Call] = []

    def landed() -> Version | None:
        sent = {version for earlier in tries for version in earlier.sent}
        log = call("log", location, ref=branch) if sent else []
        return next((version for version in log if version["id"] in sent), None)

    @functools.cache
    def attempt() -> Version | None:
        if version := landed():
            return version
        tries.append(start())
        # An earlier try may land late, and leave this one nothing to do.
        return tries[-1].finish(attempt)["version"] or landed()

    return attempt()
