package dev.fdl.serve.internal.pages;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.LakeName;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Macro;
import dev.fdl.lake.View;
import dev.fdl.serve.internal.history.VersionDetails;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * A view or a macro, with its SQL.
 *
 * @param page of a view's rows, if it has one
 */
record StoredSql(String anchor, String kind, String name, String note, String sql, String page) {
  static List<StoredSql> of(Edition edition, VersionDetails details) {
    List<StoredSql> all = new ArrayList<>();
    for (View view : details.views()) {
      String page =
          edition.hasTablePages(details) ? new TablePage(edition, details, view).path() : "";
      all.add(
          new StoredSql(
              "sql-" + (all.size() + 1),
              "view",
              SqlNames.of(view),
              view.comment().orElse(""),
              definition(view),
              page));
    }
    for (Macro macro : details.macros()) {
      String name = SqlNames.of(macro);
      StringJoiner sql = new StringJoiner(",\n  ", "CREATE MACRO " + name, "");
      for (Macro.Overload overload : macro.overloads()) {
        String parameters =
            overload.parameters().stream().map(StoredSql::parameter).collect(joining(", "));
        String as = macro.isTable() ? " AS TABLE " : " AS ";
        sql.add("(" + parameters + ")" + as + LakeName.readable(overload.sql()));
      }
      all.add(new StoredSql("sql-" + (all.size() + 1), "macro", name, "", sql.toString(), ""));
    }
    return all;
  }

  static String definition(View view) {
    String columns = view.columnAliases().isEmpty() ? "" : " (" + view.columnAliases() + ")";
    return "CREATE VIEW " + SqlNames.of(view) + columns + " AS " + LakeName.readable(view.sql());
  }

  private static String parameter(Macro.Parameter parameter) {
    return parameter.name()
        + parameter.type().map(type -> " " + type.sql()).orElse("")
        + parameter
            .fallback()
            .map(fallback -> " := " + Sql.literal(fallback.value()) + "::" + fallback.type().sql())
            .orElse("");
  }
}
