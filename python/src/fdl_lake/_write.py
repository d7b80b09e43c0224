"""Makes a `with` block the job of one `fdl run`."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
from typing import TYPE_CHECKING, cast

from . import _declarations, _dlt, _duckdb
from ._command import Call, Option, call, words
from ._declarations import Declared
from ._errors import CheckFailedError, Error, InputsUnchanged
from ._records import Change, Check, Version

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Write:
    """What `Repo.write` returns.

    After the block, `version` is the new version, or None if nothing changed or it was a dry run. `changes` and
    `checks` tell what it did, or would do.
    """

    def __init__(self, location: str, message: str, declare: Declared | None, **options: Option) -> None:
        self.version: Version | None = None
        self.changes: list[Change] = []
        self.checks: list[Check] = []
        self._location = location
        self._message = message
        self._declare = declare
        self._options = options
        self._during_block = contextlib.ExitStack()

    def __enter__(self) -> DuckDBPyConnection:
        self.version = None
        self._process = os.getpid()
        self._chosen = self._options | self._branch_of_earlier_try()
        with _declarations.as_file(self._declare) as declare:
            self._run = Call(words=words("run", self._location, message=self._message, declare=declare, **self._chosen))
            try:
                # DuckDB starts while fdl checks out.
                self._con = _duckdb.start(self._location, writing=True)
                if job := self._run.job():
                    self._catalog = job["catalog"]
                    _duckdb.reach_inputs(self._con, job["inputs"])
                    con = _duckdb.use(self._con, job["attach"])
                    self._during_block.enter_context(_dlt.during_job())
                    return con
            except BaseException:
                self._abandon()
                raise
        self._con.close()
        self._run.finish()
        # Python has no other way to pass over a block.
        raise InputsUnchanged("No input has moved, so the job was skipped", "Catch this to go on.")

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        if os.getpid() != self._process:
            # A forked child is leaving the block, which is still its parent's.
            return
        try:
            with self._during_block, contextlib.closing(self._con):
                if raised is None:
                    _require_no_transaction(self._con)
        except BaseException:
            self._abandon()
            raise
        if raised is None:
            self._run.signal("publish")
            # A dry run's checks are its result, whether or not they pass.
            failed = [CheckFailedError.exit_code] if self._chosen["dry_run"] else []
            done = self._run.finish(functools.cache(self._settle), accept=failed)
            self.version, self.changes, self.checks = done["version"], done["changes"], done["checks"]
        else:
            self._abandon()

    def _branch_of_earlier_try(self) -> dict[str, Option]:
        """A new branch may exist because this job has run before. It then goes on there."""
        new = self._options["branch"]
        if new is None or new == self._options["ref"]:
            return {}
        others = [branch for branch in call("branch", self._location) if "default" not in branch]
        if not any(branch["name"] == new for branch in others):
            return {}
        (tip,) = call("log", self._location, ref=f"refs/heads/{new}", max_count=1)
        start = call("log", self._location, ref=self._options["ref"], max_count=1)
        # A try that changed nothing left the branch where the job starts.
        is_own = tip["message"] == self._message or any(version["id"] == tip["id"] for version in start)
        return {"ref": f"refs/heads/{new}", "branch": None} if is_own else {}

    def _settle(self) -> Version | None:
        """The working catalog is kept, and knows which version it was publishing."""
        publishing = {name: self._chosen[name] for name in ("branch", "rebase", "ours", "theirs")}
        pushed = Call(words=words("push", self._catalog, **publishing)).finish(self._settle)
        made = (pushed["published"] or self._run.sent)[-1:]
        if made:
            self.version = cast(Version, call("log", self._location, ref=made[0], max_count=1)[0])
        tag = self._chosen["tag"]
        if tag and not any(known["name"] == tag for known in call("tag", self._location)):
            call("tag", self._location, str(tag), made[0] if made else pushed["branch"])
        if self._chosen["work"] is None:
            shutil.rmtree(os.path.dirname(self._catalog), ignore_errors=True)
        return self.version

    def _abandon(self) -> None:
        """Waits while fdl deletes what the block wrote."""
        self._run.signal("abandon")
        with contextlib.suppress(Error):
            self._run.finish()


def _require_no_transaction(con: DuckDBPyConnection) -> None:
    """Closing would roll it back, and only the block's earlier statements would be published."""
    import duckdb

    try:
        con.execute("BEGIN; ROLLBACK")
    except duckdb.ConnectionException:
        pass  # The block closed the connection itself.
    except duckdb.TransactionException:
        raise Error(
            "The block left a transaction open", "Nothing was published. End the transaction with COMMIT."
        ) from None
