"""Makes a `with` block the job of one `fdl run`."""

from __future__ import annotations

import contextlib
import json
import sys
from typing import TYPE_CHECKING

from . import _dlt, _duckdb
from ._command import Command, Option, words
from ._errors import Error
from ._records import Version

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MARK = "fdl_lake attach: "

# The job that fdl sees. It hands over the ATTACH, and succeeds only when told to: a dead parent says nothing.
_STAND_IN = f"""
import json, os, sys
print("\\n{_MARK}" + json.dumps(os.environ["FDL_ATTACH"]), file=sys.stderr, flush=True)
sys.exit(sys.stdin.readline() != "publish\\n")
"""


class Write:
    """What `Repo.write` returns. After the block, `version` is the new version, or None if nothing changed."""

    def __init__(self, location: str, **options: Option) -> None:
        self.version: Version | None = None
        self._location = location
        self._during_block = contextlib.ExitStack()
        self._line = words("run", location, sys.executable, "-I", "-S", "-c", _STAND_IN, **options)

    def __enter__(self) -> DuckDBPyConnection:
        self.version = None
        self._run = Command(self._line)
        try:
            # DuckDB starts while fdl checks out.
            self._con = _duckdb.start(self._location, writing=True)
            if attach := self._run.wait_for(_MARK):
                con = _duckdb.use(self._con, json.loads(attach))
                self._during_block.enter_context(_dlt.during_job())
                return con
        except BaseException:
            self._abandon()
            raise
        self._con.close()
        self._run.finish()
        raise AssertionError("fdl run succeeded without running its job")

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        try:
            with self._during_block, contextlib.closing(self._con):
                if raised is None:
                    _require_no_transaction(self._con)
        except BaseException:
            self._abandon()
            raise
        if raised is None:
            self.version = self._run.finish(b"publish\n")["version"]
        else:
            self._abandon()

    def _abandon(self) -> None:
        """Waits while fdl deletes what the block wrote."""
        with contextlib.suppress(Error):
            self._run.finish(b"abandon\n")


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
