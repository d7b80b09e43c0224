package dev.fdl.internal.ducklake.catalog;

/** A column of a catalog table. */
public record Column(String name, Type type, String constraint) {
  /** Named as in DuckDB. */
  public enum Type {
    BIGINT,
    VARCHAR,
    BOOLEAN,
    UUID,
    TIMESTAMPTZ;

    /** As DuckDB declares such a column in SQLite. */
    public String inSqlite() {
      return this == BIGINT || this == BOOLEAN ? "BIGINT" : "VARCHAR";
    }
  }

  static Column key(String name) {
    return new Column(name, Type.BIGINT, " PRIMARY KEY");
  }

  static Column number(String name) {
    return new Column(name, Type.BIGINT, "");
  }

  static Column text(String name) {
    return new Column(name, Type.VARCHAR, "");
  }

  static Column requiredText(String name) {
    return new Column(name, Type.VARCHAR, " NOT NULL");
  }

  static Column flag(String name) {
    return new Column(name, Type.BOOLEAN, "");
  }

  static Column uuid(String name) {
    return new Column(name, Type.UUID, "");
  }

  static Column time(String name) {
    return new Column(name, Type.TIMESTAMPTZ, "");
  }
}
