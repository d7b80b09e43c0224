package dev.fdl.serve.internal.pages;

import dev.fdl.common.sql.DatabaseName;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Named;

/** Spells the names of tables and views so that they work in a query. */
final class SqlNames {
  private SqlNames() {}

  /** Such as {@code main.towns}. After a dot DuckDB takes any keyword for a name. */
  static String of(Named named) {
    String schema =
        named.schema().equals("main") ? "main" : DatabaseName.quoteIfNeeded(named.schema());
    boolean plain = named.name().matches("[A-Za-z_]\\w*");
    return schema + "." + (plain ? named.name() : Sql.identifier(named.name()));
  }

  /** Adds the database's name where the schema has the same one, which DuckDB finds ambiguous. */
  static String of(Named named, String database) {
    return (named.schema().equalsIgnoreCase(database) ? database + "." : "") + of(named);
  }
}
