"""Publishes the countries every night. Start with: LAKE=REPO dagster dev -f nightly.py"""

import os
from pathlib import Path

import dagster as dg
import pyarrow

import fdl_lake as fdl

SOURCE = Path(__file__).parent / "../data/iso3166.tab"


def fetch_countries():
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    codes, names = zip(*(line.split("\t") for line in lines if not line.startswith("#")), strict=True)
    return pyarrow.table({"code": codes, "name": names})


@dg.asset(retry_policy=dg.RetryPolicy(max_retries=3, delay=1, backoff=dg.Backoff.EXPONENTIAL))
def countries(context: dg.AssetExecutionContext):
    write = fdl.open(os.environ["LAKE"]).write("Load the countries", rebase=True, meta={"run": context.run.run_id})
    try:
        # An attempt that fails publishes nothing, so the next one starts clean.
        with write as con:
            con.execute("CREATE OR REPLACE TABLE countries (code VARCHAR, name VARCHAR)")
            con.from_arrow(fetch_countries()).insert_into("countries")
    except (fdl.CheckFailedError, fdl.OutcomeUnknownError) as problem:
        # A check would fail again, and a write whose outcome is unknown may already be published.
        raise dg.Failure(str(problem), allow_retries=False) from problem
    return dg.MaterializeResult(metadata={"version": write.version["id"] if write.version else "unchanged"})


defs = dg.Definitions(
    assets=[countries],
    schedules=[dg.ScheduleDefinition(name="nightly", target=[countries], cron_schedule="0 3 * * *")],
)
