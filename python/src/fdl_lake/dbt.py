"""A dbt-duckdb plugin that attaches the lake of `fdl run`. List it in a profile as `module: fdl_lake.dbt`."""

import functools
import threading
from typing import Any

from dbt.adapters.capability import Capability
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.adapters.duckdb.environments.local import DuckDBCursorWrapper
from dbt.adapters.duckdb.impl import DuckDBAdapter
from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from . import _duckdb, _extensions


class Plugin(BasePlugin):  # type: ignore[misc]
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        _make_threads_take_turns()

    def update_connection_config(self, creds: object, config: dict[str, Any]) -> None:
        config.update(_extensions.settings(_extensions.needed(_duckdb.job()[1], writing=True)))

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        attach, data_path = _duckdb.job()
        _duckdb.prepare(conn, data_path, writing=True)
        _duckdb.reach_inputs(conn, _duckdb.job_inputs())
        conn.execute(attach)


@functools.cache
def _make_threads_take_turns() -> None:
    """Lets one thread at a time use the database: for one statement, or from a node's first BEGIN to its end.

    The working catalog is a SQLite file, where a transaction cannot commit if another has since it first read. No
    timeout helps, and DuckLake does not retry. A plugin has no hook around statements, so this wraps the adapter.
    """
    turn = threading.RLock()
    this_thread = threading.local()
    execute = DuckDBCursorWrapper.execute
    begin, release = DuckDBConnectionManager.begin, DuckDBConnectionManager.release

    def execute_in_turn(cursor: object, *arguments: Any, **options: Any) -> Any:
        with turn:
            return execute(cursor, *arguments, **options)

    def begin_in_turn(connections: object) -> Any:
        if not getattr(this_thread, "has_begun", False):
            turn.acquire()
            this_thread.has_begun = True
        return begin(connections)

    def release_with_turn(connections: object) -> None:
        try:
            release(connections)
        finally:
            if getattr(this_thread, "has_begun", False):
                this_thread.has_begun = False
                turn.release()

    DuckDBCursorWrapper.execute = execute_in_turn
    DuckDBConnectionManager.begin, DuckDBConnectionManager.release = begin_in_turn, release_with_turn
    # A microbatch model could otherwise keep its turn while it waits for batches in other threads.
    DuckDBAdapter._capabilities.pop(Capability.MicrobatchConcurrency, None)
