"""Keeps a dlt pipeline in step with the lake that it loads during a job.

dlt notes in its own folder how far it has loaded, and trusts that over the destination. A job that is not published
takes its rows with it and leaves the note, so the next job would skip them. dlt has no hook that can stop a step, so
this module wraps the steps of its Pipeline class. The wrappers act only during a job, and only on a DuckLake.
"""

import contextlib
import functools
import inspect
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from dlt import Pipeline
from dlt.common.storages import PackageStorage
from dlt.destinations.exceptions import DatabaseUndefinedRelation
from dlt.pipeline.state_sync import force_state_extract

from . import _dlt
from ._errors import Error

_log = logging.getLogger("fdl_lake")

# For each pipeline's folder, the destination and dataset that it has been compared with in this job.
_compared: dict[str, tuple[object, str]] = {}
# The folders of the pipelines that are in a step. One step calls others, and only the outermost is guarded.
_in_step: set[str] = set()


def start_job() -> None:
    """Has each pipeline compared with its lake before its next step."""
    _wrap_steps()
    _compared.clear()


@functools.cache
def _wrap_steps() -> None:
    Pipeline.run = _guarded(Pipeline.run, needs_destination=True)
    Pipeline.extract = _guarded(Pipeline.extract, needs_destination=False)
    Pipeline.normalize = _guarded(Pipeline.normalize, needs_destination=False)
    Pipeline.load = _guarded(Pipeline.load, needs_destination=True)
    # A source can read its cursor from the state before any step has begun.
    Pipeline.state = property(_guarded(Pipeline.state.fget, needs_destination=False))


def _guarded(step: Callable[..., Any], *, needs_destination: bool) -> Callable[..., Any]:
    signature = inspect.signature(step)

    @functools.wraps(step)
    def guarded(pipeline: Pipeline, /, *arguments: Any, **options: Any) -> Any:
        if not _dlt.in_job() or pipeline.working_dir in _in_step:
            return step(pipeline, *arguments, **options)
        if needs_destination and not os.path.isdir(pipeline.working_dir):
            raise Error(
                f"The dlt pipeline {pipeline.pipeline_name} has lost its folder, {pipeline.working_dir}",
                "Call dlt.pipeline again. One that is made in a write block ends with that block.",
            )
        call = signature.bind(pipeline, *arguments, **options)
        with _stepping(pipeline):
            if needs_destination:
                _take_destination(pipeline, call.arguments)
            _compare_once(pipeline, needs_destination=needs_destination)
            return step(*call.args, **call.kwargs)

    return guarded


@contextlib.contextmanager
def _stepping(pipeline: Pipeline) -> Iterator[None]:
    folder = pipeline.working_dir
    _in_step.add(folder)
    try:
        yield
    finally:
        _in_step.discard(folder)


def _take_destination(pipeline: Pipeline, arguments: dict[str, Any]) -> None:
    """`run` and `load` can name a destination and a dataset, which the pipeline must have before it is compared."""
    pipeline._set_destinations(
        destination=arguments.get("destination"),
        staging=arguments.get("staging"),
        destination_credentials=arguments.get("credentials"),
    )
    pipeline._set_dataset_name(arguments.get("dataset_name"))
    if arguments.get("destination"):
        # From a name, dlt would make a second destination, without the limit on its workers.
        arguments["destination"] = pipeline.destination


def _compare_once(pipeline: Pipeline, *, needs_destination: bool) -> None:
    target = (pipeline.destination, pipeline.dataset_name)
    if _compared.get(pipeline.working_dir) == target:
        return
    try:
        is_lake = _loads_a_lake(pipeline)
    except Exception:
        if needs_destination:
            raise
        # The credentials or the connection may come with a later step, which compares again.
        return
    if is_lake:
        # The working catalog is a SQLite file, where the later of two overlapping commits fails.
        pipeline.destination.caps_params["max_parallel_load_jobs"] = 1
        _bring_in_step(pipeline)
    _compared[pipeline.working_dir] = target


def _loads_a_lake(pipeline: Pipeline) -> bool:
    kinds = ("dlt.destinations.duckdb", "dlt.destinations.ducklake")
    if not pipeline.destination or pipeline.destination.destination_type not in kinds:
        return False
    with pipeline.sql_client() as client:
        query = "FROM duckdb_databases() WHERE database_name = current_database() AND type = 'ducklake'"
        return bool(client.execute_sql(query))


def _bring_in_step(pipeline: Pipeline) -> None:
    if not pipeline.config.restore_from_destination:
        raise Error(
            f"The dlt pipeline {pipeline.pipeline_name} keeps no state in the lake, so it would skip the rows of a job"
            " that is not published",
            "Remove the setting restore_from_destination = false.",
        )
    if not pipeline.has_pending_data:
        _take_state_from_lake(pipeline)
    elif _has_half_loaded_package(pipeline) or not _lake_has_last_load(pipeline):
        raise Error(
            f"The dlt pipeline {pipeline.pipeline_name} has load packages left from a job that was not published, and"
            " loading them would skip rows",
            f"Move the folder {pipeline.working_dir} elsewhere, and run the program again. dlt will extract what the"
            " lake lacks. Keep the folder if the source cannot give those rows again.",
        )
    else:
        # Otherwise `run` would delete the packages if the lake does not have their dataset yet.
        pipeline._state_restored = True


def _has_half_loaded_package(pipeline: Pipeline) -> bool:
    """dlt writes this file once it has created and emptied a package's tables, and before it loads any row."""
    folders = (pipeline.get_load_package_info(each).package_path for each in pipeline.list_normalized_load_packages())
    return any(os.path.exists(os.path.join(each, PackageStorage.APPLIED_SCHEMA_UPDATES_FILE_NAME)) for each in folders)


def _lake_has_last_load(pipeline: Pipeline) -> bool:
    """A pending package starts where the last completed one ended."""
    completed = pipeline.list_completed_load_packages()
    if not completed:
        return True
    last = pipeline.get_load_package_info(max(completed))
    with pipeline.sql_client(last.schema_name) as client:
        loads = client.make_qualified_table_name(last.schema.loads_table_name)
        try:
            return bool(client.execute_sql(f"SELECT 1 FROM {loads} WHERE load_id = %s", last.load_id))
        except DatabaseUndefinedRelation:
            return False


def _take_state_from_lake(pipeline: Pipeline) -> None:
    """Does nothing if the lake has the state that was last sent to it, so an edit that was made by hand stays."""
    try:
        stored = pipeline._restore_state_from_destination()
    except DatabaseUndefinedRelation:
        stored = None
    last_sent = pipeline.state["_local"].get("_last_extracted_hash")
    if last_sent == (stored["_version_hash"] if stored else None):
        return
    if last_sent:
        _log.warning("The dlt pipeline %s differs from the lake, and takes the lake's state", pipeline.pipeline_name)
    with pipeline.managed_state() as state:
        state.pop("sources", None)
        force_state_extract(state)
        if stored:
            # dlt takes the stored state only if its own is no newer, and adds one as it saves this edit.
            state["_state_version"] = stored["_state_version"] - 1
    pipeline.sync_destination()
