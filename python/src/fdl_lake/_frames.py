"""Writes a frame as a Parquet file whose types a lake has, without changing any value."""

from __future__ import annotations

import functools
import os
import sys
import tempfile
from typing import TYPE_CHECKING, Any, cast

from ._command import Call, Option, words
from ._errors import Error, UsageError
from ._records import Version

# pyarrow is imported late, since the `fdl` command starts through this package.
if TYPE_CHECKING:
    import pyarrow


def load(location: str, table: str, frame: object, **options: Option) -> Version | None:
    # It lasts as long as an error that may be settled with it.
    folder = tempfile.TemporaryDirectory(prefix="fdl-frame-")
    file = os.path.join(folder.name, "rows.parquet")
    tries: list[Call] = []

    @functools.cache
    def send() -> Version | None:
        earlier = [version for call in tries for version in call.sent]
        tries.append(Call(words=words("load", location, table, file, unless=earlier, **options)))
        version = tries[-1].finish(send)["version"]
        folder.cleanup()
        return cast(Version | None, version)

    _write(_batches(frame), file)
    return send()


def _batches(frame: Any) -> pyarrow.RecordBatchReader:
    import pyarrow

    pandas = sys.modules.get("pandas")
    try:
        if pandas and isinstance(frame, pandas.DataFrame):
            # An index with no name only numbers the rows.
            named = [name for name in frame.index.names if name is not None]
            given = frame.reset_index(named) if named else frame
            frame = pyarrow.Table.from_pandas(given, preserve_index=False)
            _require_same_times(given, frame)
        return pyarrow.RecordBatchReader.from_stream(frame)
    except (pyarrow.ArrowException, ValueError, OverflowError) as problem:
        raise Error(f"The frame cannot be read: {problem}", "Give each column one name and one type.") from problem
    except TypeError:
        raise UsageError(
            f"A {type(frame).__name__} is no frame", "Give a pandas or Polars DataFrame, or an Arrow table or stream."
        ) from None


def _require_same_times(given: Any, table: pyarrow.Table) -> None:
    """Arrow takes a column of objects for the kind of its first value, and cuts the others to fit."""
    import pyarrow

    for place, field in enumerate(table.schema):
        if pyarrow.types.is_temporal(field.type) and given.dtypes.iloc[place].kind == "O":
            for value, stored in zip(given.iloc[:, place], table.column(place).to_pylist(), strict=True):
                if stored is not None and value != stored:
                    raise Error(
                        f'The column "{field.name}" is read as {field.type}, which cannot hold {value!r} exactly',
                        "Give its values one type and one zone, as pandas.to_datetime does.",
                    )


def _write(batches: pyarrow.RecordBatchReader, file: str) -> None:
    import pyarrow.parquet

    names = batches.schema.names
    if not names or "" in names or len({name.encode().lower() for name in names}) < len(names):
        raise Error(f"The frame's columns need names that differ in more than case: {names}", "Rename them.")
    schema = pyarrow.schema([(field.name, _storable(field.name, field.type)) for field in batches.schema])
    pending: list[pyarrow.RecordBatch] = []
    rows = size = 0
    with pyarrow.parquet.ParquetWriter(file, schema, store_schema=False) as writer:
        for batch in batches:
            pending.append(pyarrow.record_batch(list(map(_cast, batch.columns, schema)), schema=schema))
            rows, size = rows + batch.num_rows, size + pending[-1].nbytes
            # Small batches are gathered, since each write is a row group.
            if rows >= 122_880 or size >= 128 << 20:
                writer.write_table(pyarrow.Table.from_batches(pending), row_group_size=2 * 122_880)
                pending, rows, size = [], 0, 0
        if rows:
            writer.write_table(pyarrow.Table.from_batches(pending))


def _cast(values: pyarrow.Array, field: pyarrow.Field) -> pyarrow.Array:
    import pyarrow

    try:
        if values.type == field.type:
            return values
        # Arrow cannot decode a dictionary of string views, so its values are converted first.
        return values.cast(_storable(field.name, values.type, decoded=False)).cast(field.type)
    except pyarrow.ArrowException as problem:
        raise Error(
            f'The column "{field.name}" cannot be stored exactly: {problem}',
            "Convert it yourself. A lake keeps zoned times to the microsecond, so round those.",
        ) from problem


def _storable(column: str, kind: pyarrow.DataType, *, decoded: bool = True) -> pyarrow.DataType:
    """The nearest type that DuckDB reads from Parquet unchanged."""
    import pyarrow as pa
    from pyarrow import types

    def inner(part: pyarrow.DataType) -> pyarrow.DataType:
        return _storable(column, part, decoded=decoded)

    if types.is_dictionary(kind):
        return inner(kind.value_type) if decoded else pa.dictionary(kind.index_type, inner(kind.value_type))
    if types.is_struct(kind) and kind.num_fields:
        return pa.struct([(field.name, inner(field.type)) for field in kind])
    if types.is_map(kind):
        return pa.map_(inner(kind.key_type), inner(kind.item_type))
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return pa.large_list(inner(kind.value_type))
    if types.is_timestamp(kind):
        return pa.timestamp("us", "UTC") if kind.tz else pa.timestamp("ns" if kind.unit == "ns" else "us")
    for matches, stored in (
        (types.is_null, pa.string()),
        (types.is_string_view, pa.large_string()),
        (types.is_binary_view, pa.large_binary()),
        (types.is_fixed_size_binary, pa.binary()),
        (types.is_float16, pa.float32()),
        (types.is_time, pa.time64("us")),
        (types.is_date, pa.date32()),
    ):
        if matches(kind):
            return stored
    if types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    texts = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary(), pa.bool_(), pa.uuid(), pa.json_())
    if types.is_integer(kind) or types.is_floating(kind) or kind in texts:
        return kind
    raise Error(f'The column "{column}" is {kind}, which a lake cannot hold exactly', "Make it a number or text.")
