"""A dbt-duckdb plugin that attaches the lake of `fdl run`. List it in a profile as `module: fdl_lake.dbt`."""

from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from . import _duckdb, _extensions


class Plugin(BasePlugin):  # type: ignore[misc]
    def update_connection_config(self, creds: object, config: dict[str, Any]) -> None:
        config.update(_extensions.settings())

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        attach, data_path = _duckdb.job()
        _duckdb.prepare(conn, data_path, writing=True)
        conn.execute(attach)
