"""Prints what vgi-python's client sees of a worker: session.py LOCATION VERSION..."""

import json
import sys
from collections.abc import Iterator
from unittest import mock

import dialects
import pyarrow as pa
from vgi.arguments import Arguments
from vgi.catalog import AttachOpaqueData, SchemaObjectType
from vgi.catalog.attach_option import AttachOptionSpec
from vgi.catalog.catalog_interface import AttachCatalogInfo, ScanFunctionResult
from vgi.client import Client, ClientError
from vgi.client.catalog_mixin import CatalogClientError
from vgi_rpc.rpc import RpcError
from vgi_rpc.rpc import _wire as wire

MAIN = ["main"]


def connect(location: str, state: AttachOpaqueData | None = None) -> Client:
    if location.startswith("http://"):
        return Client.from_http(location, attach_opaque_data=state)
    if location.startswith("unix://"):
        # The worker is listening, so the client starts none.
        return Client.from_launch(["false"], socket_path=location.removeprefix("unix://"), attach_opaque_data=state)
    return Client(location, attach_opaque_data=state)


def batch_in(stream: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(stream).read_next_batch()


def id_over(limit: int) -> bytes:
    comparison = {
        "node": "comparison",
        "op": "gt",
        "left": {"node": "column_ref", "column_index": 0, "column_name": "id"},
        "right": {"node": "literal", "value_ref": 0},
    }
    spec = {
        "encoding": "vgi.filters.v2",
        "semantics": "vgi.duckdb.standard.v1",
        "kind": "snapshot",
        "predicates": [{"id": "0", "revision": 0, "mode": "required", "source": "query", "expression": comparison}],
    }
    row = pa.record_batch({"filter_spec": [json.dumps(spec)], "value_0": pa.array([limit], pa.int32())})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, row.schema) as writer:
        writer.write_batch(row)
    return sink.getvalue().to_pybytes()


def browse(client: Client, state: AttachOpaqueData) -> None:
    def contents(kind: SchemaObjectType) -> list:
        return list(client.schema_contents(attach_opaque_data=state, path=MAIN, type=kind))

    print("schemas", sorted(schema.path for schema in client.schemas(attach_opaque_data=state)))
    print("tables", sorted(table.name for table in contents(SchemaObjectType.TABLE)))
    print("views", [view.definition for view in contents(SchemaObjectType.VIEW)])
    print("macros", [macro.name for macro in contents(SchemaObjectType.SCALAR_MACRO)])
    print(
        "functions",
        [
            (function.name, function.filter_pushdown, len(pa.ipc.read_schema(pa.py_buffer(function.arguments))))
            for function in contents(SchemaObjectType.TABLE_FUNCTION)
        ],
    )
    [source] = client.table_scan_branches_get(attach_opaque_data=state, schema_path=MAIN, name="towns").branches
    print("towns is", ".".join([source.source_catalog, *source.source_schema_path, source.source_table]))


def read(client: Client, state: AttachOpaqueData, table: str, version: str, **pushed: object) -> pa.Table:
    """Follows the scan that comes with the table, or else its one branch, as DuckDB does."""
    schema, name = table.split(".")
    at = dict(attach_opaque_data=state, schema_path=[schema], name=name, at_unit="VERSION", at_value=version)
    inline = client.table_get(**at).scan_function
    [call] = (
        [ScanFunctionResult.deserialize(batch_in(inline))] if inline else client.table_scan_branches_get(**at).branches
    )
    arguments = Arguments(positional=tuple(call.positional_arguments))
    batches = client.table_function(
        function_name=call.function_name, schema_path=[schema], arguments=arguments, **pushed
    )
    return pa.Table.from_batches(list(batches))


def copy(client: Client, state: AttachOpaqueData, version: str) -> None:
    def rows() -> Iterator[pa.RecordBatch]:
        return (pa.record_batch({"client": [version], "n": [n]}) for n in (1, 2))

    [form] = client.copy_formats(attach_opaque_data=state)
    try:
        client.copy_to(
            function_name=form.handler,
            schema_path=MAIN,
            format=form.format_name,
            file_path="fdl://main/copied",
            input=rows(),
            arguments=Arguments(named={"message": pa.scalar(f"From {version}")}),
        )
        print("copied")
    except ClientError as error:
        print("not copied:", error.__cause__.error_message.splitlines()[0])


def print_refusal(error: RpcError) -> None:
    print(error.error_code, error.error_message)
    if error.error_kind == "protocol_version_unsupported":
        [violation] = error.precondition_failure().violations
        print(
            violation.subject,
            "is refused, and the worker speaks",
            error.error_info().metadata["vgi_rpc.protocol_versions"],
        )


def session(location: str, version: str) -> None:
    client = connect(location)
    try:
        attached = client.catalog_attach(name="towns", data_version_spec="v2", implementation_version=None)
    except CatalogClientError as error:
        print_refusal(error.__cause__)
        return
    state = attached.attach_opaque_data
    [catalog] = client.catalogs()
    options = [AttachOptionSpec.deserialize(batch_in(spec)).name for spec in catalog.attach_option_specs]
    print(f"catalog {catalog.name}, with options {options}")
    companions = [AttachCatalogInfo.deserialize_from_bytes(companion) for companion in attached.attach_catalogs]
    [root] = {companion.target.removeprefix("ducklake:").partition("versions/")[0] for companion in companions}
    # An earlier session's COPY may have added a third.
    print("companions", [companion.alias for companion in companions if companion.alias <= "towns_v2"], "in", root)
    browse(client, state)
    try:
        client.table_drop(attach_opaque_data=state, schema_path=MAIN, name="towns")
    except CatalogClientError as error:
        print("a change is refused:", "read-only" in str(error))
    with connect(location, state) as started:
        filtered = read(started, state, "main.towns", "1", projection_ids=[1], pushdown_filters=id_over(1))
        print("towns at 1 where id > 1", filtered.to_pylist())
        print("towns at 2", read(started, state, "main.towns", "2").to_pylist())
        numbers = read(started, state, "main.long", "1")["n"].to_pylist()
        print("long at 1 has", len(numbers), "rows that sum to", sum(numbers))
        print("history at 2", read(started, state, "fdl.versions", "2")["message"].to_pylist())
        with mock.patch.object(wire, "_dispatch_log_or_error", wraps=wire._dispatch_log_or_error) as batches:
            print("protocols", [(listed.name, listed.version) for listed in started.list_protocols()])
        print("versions", batches.call_args.args[1][b"vgi_rpc.protocol_versions"].decode())
        copy(started, state, version)
    client.catalog_detach(attach_opaque_data=state)


if __name__ == "__main__":
    for spoken in sys.argv[2:]:
        print(spoken)
        with dialects.speaking(spoken):
            session(sys.argv[1], spoken)
