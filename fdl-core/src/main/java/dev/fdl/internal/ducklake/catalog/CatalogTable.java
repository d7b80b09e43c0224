package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.internal.ducklake.catalog.Column.flag;
import static dev.fdl.internal.ducklake.catalog.Column.key;
import static dev.fdl.internal.ducklake.catalog.Column.number;
import static dev.fdl.internal.ducklake.catalog.Column.requiredText;
import static dev.fdl.internal.ducklake.catalog.Column.text;
import static dev.fdl.internal.ducklake.catalog.Column.time;
import static dev.fdl.internal.ducklake.catalog.Column.uuid;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;

/** The tables of a DuckLake 1.0 catalog. A test compares them with those the extension makes. */
public enum CatalogTable {
  METADATA(requiredText("key"), requiredText("value"), text("scope"), number("scope_id")),
  SNAPSHOT(
      key("snapshot_id"),
      time("snapshot_time"),
      number("schema_version"),
      number("next_catalog_id"),
      number("next_file_id")),
  SNAPSHOT_CHANGES(
      key("snapshot_id"),
      text("changes_made"),
      text("author"),
      text("commit_message"),
      text("commit_extra_info")),
  SCHEMA(
      key("schema_id"),
      uuid("schema_uuid"),
      number("begin_snapshot"),
      number("end_snapshot"),
      text("schema_name"),
      text("path"),
      flag("path_is_relative")),
  TABLE(
      number("table_id"),
      uuid("table_uuid"),
      number("begin_snapshot"),
      number("end_snapshot"),
      number("schema_id"),
      text("table_name"),
      text("path"),
      flag("path_is_relative")),
  VIEW(
      number("view_id"),
      uuid("view_uuid"),
      number("begin_snapshot"),
      number("end_snapshot"),
      number("schema_id"),
      text("view_name"),
      text("dialect"),
      text("sql"),
      text("column_aliases")),
  TAG(
      number("object_id"),
      number("begin_snapshot"),
      number("end_snapshot"),
      text("key"),
      text("value")),
  COLUMN_TAG(
      number("table_id"),
      number("column_id"),
      number("begin_snapshot"),
      number("end_snapshot"),
      text("key"),
      text("value")),
  DATA_FILE(
      key("data_file_id"),
      number("table_id"),
      number("begin_snapshot"),
      number("end_snapshot"),
      number("file_order"),
      text("path"),
      flag("path_is_relative"),
      text("file_format"),
      number("record_count"),
      number("file_size_bytes"),
      number("footer_size"),
      number("row_id_start"),
      number("partition_id"),
      text("encryption_key"),
      number("mapping_id"),
      number("partial_max")),
  FILE_COLUMN_STATS(
      number("data_file_id"),
      number("table_id"),
      number("column_id"),
      number("column_size_bytes"),
      number("value_count"),
      number("null_count"),
      text("min_value"),
      text("max_value"),
      flag("contains_nan"),
      text("extra_stats")),
  FILE_VARIANT_STATS(
      number("data_file_id"),
      number("table_id"),
      number("column_id"),
      text("variant_path"),
      text("shredded_type"),
      number("column_size_bytes"),
      number("value_count"),
      number("null_count"),
      text("min_value"),
      text("max_value"),
      flag("contains_nan"),
      text("extra_stats")),
  DELETE_FILE(
      key("delete_file_id"),
      number("table_id"),
      number("begin_snapshot"),
      number("end_snapshot"),
      number("data_file_id"),
      text("path"),
      flag("path_is_relative"),
      text("format"),
      number("delete_count"),
      number("file_size_bytes"),
      number("footer_size"),
      text("encryption_key"),
      number("partial_max")),
  COLUMN(
      number("column_id"),
      number("begin_snapshot"),
      number("end_snapshot"),
      number("table_id"),
      number("column_order"),
      text("column_name"),
      text("column_type"),
      text("initial_default"),
      text("default_value"),
      flag("nulls_allowed"),
      number("parent_column"),
      text("default_value_type"),
      text("default_value_dialect")),
  TABLE_STATS(
      number("table_id"), number("record_count"), number("next_row_id"), number("file_size_bytes")),
  TABLE_COLUMN_STATS(
      number("table_id"),
      number("column_id"),
      flag("contains_null"),
      flag("contains_nan"),
      text("min_value"),
      text("max_value"),
      text("extra_stats")),
  PARTITION_INFO(
      number("partition_id"), number("table_id"), number("begin_snapshot"), number("end_snapshot")),
  PARTITION_COLUMN(
      number("partition_id"),
      number("table_id"),
      number("partition_key_index"),
      number("column_id"),
      text("transform")),
  FILE_PARTITION_VALUE(
      number("data_file_id"),
      number("table_id"),
      number("partition_key_index"),
      text("partition_value")),
  FILES_SCHEDULED_FOR_DELETION(
      number("data_file_id"), text("path"), flag("path_is_relative"), time("schedule_start")),
  INLINED_DATA_TABLES(number("table_id"), text("table_name"), number("schema_version")),
  COLUMN_MAPPING(number("mapping_id"), number("table_id"), text("type")),
  NAME_MAPPING(
      number("mapping_id"),
      number("column_id"),
      text("source_name"),
      number("target_field_id"),
      number("parent_column"),
      flag("is_partition")),
  SCHEMA_VERSIONS(number("begin_snapshot"), number("schema_version"), number("table_id")),
  MACRO(
      number("schema_id"),
      number("macro_id"),
      text("macro_name"),
      number("begin_snapshot"),
      number("end_snapshot")),
  MACRO_IMPL(number("macro_id"), number("impl_id"), text("dialect"), text("sql"), text("type")),
  MACRO_PARAMETERS(
      number("macro_id"),
      number("impl_id"),
      number("column_id"),
      text("parameter_name"),
      text("parameter_type"),
      text("default_value"),
      text("default_value_type")),
  SORT_INFO(
      number("sort_id"), number("table_id"), number("begin_snapshot"), number("end_snapshot")),
  SORT_EXPRESSION(
      number("sort_id"),
      number("table_id"),
      number("sort_key_index"),
      text("expression"),
      text("dialect"),
      text("sort_direction"),
      text("null_order"));

  public static final String FORMAT = "1.0";

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Column> columns;

  CatalogTable(Column... columns) {
    this.columns = List.of(columns);
  }

  public String sqlName() {
    return "ducklake_" + name().toLowerCase(Locale.ROOT);
  }

  public List<Column> columns() {
    return columns;
  }

  public boolean has(String column) {
    return columns.stream().anyMatch(candidate -> candidate.name().equals(column));
  }

  /** The quoted column names, joined by commas. */
  public String columnList() {
    StringJoiner names = new StringJoiner(", ");
    columns.forEach(column -> names.add(identifier(column.name())));
    return names.toString();
  }

  public String create(Function<Column.Type, String> typeName) {
    StringJoiner sql = new StringJoiner(", ", "CREATE TABLE " + sqlName() + "(", ")");
    for (Column column : columns) {
      sql.add(
          identifier(column.name()) + " " + typeName.apply(column.type()) + column.constraint());
    }
    return sql.toString();
  }

  /** Whether a version corrects its rows, which therefore tell of no change to the lake. */
  boolean isStatistics() {
    return this == FILE_COLUMN_STATS || this == TABLE_STATS || this == TABLE_COLUMN_STATS;
  }

  /** Whether a version keeps its rows. The others are bookkeeping of one working catalog. */
  public boolean isVersioned() {
    return this != FILES_SCHEDULED_FOR_DELETION && this != INLINED_DATA_TABLES;
  }
}
