package dev.fdl.serve;

import dev.fdl.common.sql.DatabaseName;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Named;

/** Spells the names of tables and views so that they work in a query. */
final class SqlNames {
  private SqlNames() {}

  /** Such as {@code main.towns}. After a dot DuckDB takes any keyword for a name. */
  static String of(Named named) {
    boolean plainSchema =
        named.schema().equals("main")
            || DatabaseName.of(named.schema() + "/").equals(named.schema());
    return (plainSchema ? named.schema() : Sql.identifier(named.schema()))
        + "."
        + (named.name().matches("[A-Za-z_]\\w*") ? named.name() : Sql.identifier(named.name()));
  }

  /** DuckDB finds a schema that is named like the database ambiguous. */
  static String of(Named named, String database) {
    return (named.schema().equalsIgnoreCase(database) ? database + "." : "") + of(named);
  }
}
