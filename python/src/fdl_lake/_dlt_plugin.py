"""The entry point that dlt imports as it starts, in any program. Outside a job it does nothing."""

from . import _dlt

if _dlt.in_job():
    from . import _dlt_guard

    _dlt_guard.start_job()
