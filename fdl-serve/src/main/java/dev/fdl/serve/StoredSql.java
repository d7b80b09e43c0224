package dev.fdl.serve;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.LakeName;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Macro;
import dev.fdl.lake.View;
import java.util.ArrayList;
import java.util.List;

/** A view or a macro, with its SQL. */
record StoredSql(String anchor, String kind, String name, String note, String sql) {
  static List<StoredSql> of(VersionDetails.Contents contents) {
    List<StoredSql> all = new ArrayList<>();
    for (View view : contents.views()) {
      String columns = view.columnAliases().isEmpty() ? "" : " (" + view.columnAliases() + ")";
      all.add(
          new StoredSql(
              "sql-" + (all.size() + 1),
              "view",
              SqlNames.of(view),
              view.comment().orElse(""),
              "CREATE VIEW "
                  + SqlNames.of(view)
                  + columns
                  + " AS "
                  + LakeName.readable(view.sql())));
    }
    for (Macro macro : contents.macros()) {
      all.add(
          new StoredSql(
              "sql-" + (all.size() + 1),
              "macro",
              SqlNames.of(macro),
              "",
              "CREATE MACRO "
                  + SqlNames.of(macro)
                  + macro.overloads().stream()
                      .map(
                          overload ->
                              overload.parameters().stream()
                                      .map(StoredSql::parameter)
                                      .collect(
                                          joining(
                                              ", ", "(", macro.isTable() ? ") AS TABLE " : ") AS "))
                                  + LakeName.readable(overload.sql()))
                      .collect(joining(",\n  "))));
    }
    return all;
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
