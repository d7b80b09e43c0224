package dev.fdl.internal.engine;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.DatabaseName;
import dev.fdl.common.text.WebAddress;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import java.nio.file.Path;

/** The statements that attach a lake. They name the data path, since a repository can move. */
public final class AttachSql {
  private AttachSql() {}

  public static String working(Path file, String dataPath, boolean readOnly) {
    return "ATTACH %s AS lake (DATA_PATH %s, OVERRIDE_DATA_PATH true, META_TYPE 'sqlite',"
            .formatted(literal("ducklake:" + file), literal(dataPath))
        + " DATA_INLINING_ROW_LIMIT 0, META_JOURNAL_MODE 'WAL', BUSY_TIMEOUT 5000"
        + (readOnly ? ", READ_ONLY);" : ");");
  }

  public static String readOnly(String catalog, String dataPath, String name) {
    return "ATTACH %s AS %s (READ_ONLY, DATA_PATH %s, OVERRIDE_DATA_PATH true);"
        .formatted(
            literal("ducklake:" + catalog), DatabaseName.quoteIfNeeded(name), literal(dataPath));
  }

  /**
   * Reads a branch, then attaches its tip. {@code ATTACH} takes no expression, but a secret does.
   *
   * @param catalog the catalog's name in a version's folder
   */
  public static String following(
      String root, RefName branch, String catalog, String dataPath, String name) {
    String secret = "fdl_" + DatabaseName.of(name + "/");
    // A new URL each time passes every cache, DuckDB's own included.
    String ref =
        WebAddress.isWeb(root)
            ? literal(root + branch.key() + "?") + " || uuid()"
            : literal(root + branch.key());
    return String.join(
        "\n",
        ("SET VARIABLE %s = (SELECT %s || coalesce(nullif(max(regexp_extract(content,"
                + " '[0-9a-f-]{36}')), ''), error(%s)) || %s FROM read_text(%s));")
            .formatted(
                secret,
                literal(root + Layout.VERSIONS),
                literal("There is no " + branch),
                literal("/" + catalog),
                ref),
        "CREATE OR REPLACE SECRET %s (TYPE ducklake, METADATA_PATH getvariable('%1$s'));"
            .formatted(secret),
        // DuckDB 1.5.5 can crash if a remote lake is attached over another, with OR REPLACE or not.
        "DETACH DATABASE IF EXISTS " + DatabaseName.quoteIfNeeded(name) + ";",
        "ATTACH IF NOT EXISTS" + readOnly(secret, dataPath, name).substring("ATTACH".length()));
  }
}
