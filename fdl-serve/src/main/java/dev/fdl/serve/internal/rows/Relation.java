package dev.fdl.serve.internal.rows;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.QueryPlan;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;

/** A table or a view, as far as reading its rows needs to know it. */
public record Relation(String schema, String name, List<Field> fields, long rows, boolean isView)
    implements Named {
  private static final Pattern PLACE = Pattern.compile("(?i)rowid|file_row_number");

  public static Relation of(Table table) {
    return new Relation(table.schema(), table.name(), table.fields(), table.size().rows(), false);
  }

  /**
   * Runs a view, which anyone who can push may have written, if it only reads the lake's tables.
   */
  static Relation of(Db db, View view) throws SQLException {
    String query = "FROM " + sql(view);
    if (QueryPlan.forbiddenStep(db, query).isPresent() || QueryPlan.readsPlaces(db, query)) {
      throw new Refusal(
          HttpStatus.FORBIDDEN_403,
          "This view's rows are not shown: it reads more than the rows of the lake's tables, or it does not run. Query it in your own DuckDB.");
    }
    List<Field> fields =
        db.list(
            "DESCRIBE " + query,
            row ->
                new Field(
                    0,
                    row.getString(1),
                    type(row.getString(2)),
                    true,
                    Optional.empty(),
                    Optional.empty(),
                    Set.of(),
                    Optional.empty()));
    return new Relation(
        view.schema(), view.name(), fields, db.number("SELECT count(*) " + query), true);
  }

  /** A nested type stays unknown, so a page can show and sort its values, but not compare them. */
  private static LakeType type(String sql) {
    String name = sql.replace(" WITH TIME ZONE", "TZ");
    return Stream.<LakeType>of(LakeType.Scalar.values())
        .filter(scalar -> scalar.sql().equals(name))
        .findFirst()
        .orElseGet(() -> LakeType.of(sql, List.of()));
  }

  /** A column's type as people write it. */
  public static String typeOf(Field column) {
    return column.type() instanceof LakeType.Unknown unknown
        ? unknown.duckLake()
        : column.type().sql();
  }

  static String sql(Named named) {
    return "lake." + Sql.identifier(named.schema()) + "." + Sql.identifier(named.name());
  }

  /**
   * Sort keys that give each row one place. DuckDB's own columns are the quickest, but a view has
   * none, and a table's columns of the same name hide them.
   */
  String place() {
    return isView || fields.stream().anyMatch(field -> PLACE.matcher(field.name()).matches())
        ? "row_number() OVER ()"
        : "t.rowid, t.file_row_number";
  }
}
