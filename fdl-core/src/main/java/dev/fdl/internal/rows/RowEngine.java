package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.ScratchLake;
import dev.fdl.internal.engine.Engines;
import dev.fdl.internal.reading.DraftFiles;
import dev.fdl.internal.reading.OpenLake;
import dev.fdl.internal.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The DuckDB in which one operation compares and patches rows. It starts on first use, so an
 * operation that turns out to need no rows needs no extension. What does not fit its memory limit
 * spills to the temporary folder.
 */
public final class RowEngine implements Closeable {
  /** Looking for repeated expressions takes time by the square of the number of columns. */
  private static final String PLAN_QUICKLY = "SET disabled_optimizers = 'common_subexpressions'";

  private final Storage repo;
  private final Catalogs catalogs;
  private DraftFiles drafts;
  private @Nullable OpenLake lake;
  private boolean isSpoiled;
  private int names;

  /** Adds tables to a lake before it is attached. */
  @FunctionalInterface
  public interface Filler {
    void fill(ScratchLake lake) throws SQLException;
  }

  /** All the states that it is given must have been read through these catalogs. */
  public RowEngine(Storage repo, Catalogs catalogs) {
    this.repo = repo;
    this.catalogs = catalogs;
    this.drafts = new DraftFiles(repo);
  }

  public Storage repo() {
    return repo;
  }

  public Catalogs catalogs() {
    return catalogs;
  }

  public DraftFiles drafts() {
    return drafts;
  }

  public Db db() throws IOException, SQLException {
    return lake().db();
  }

  private OpenLake lake() throws IOException, SQLException {
    if (lake == null) {
      lake = new OpenLake(repo, repo.engines().forRows());
      lake.db().execute("RESET memory_limit");
      String limit = repo.options().memoryLimit().orElse(defaultLimit(lake.db()));
      try {
        lake.db().execute("SET memory_limit = " + literal(limit));
      } catch (SQLException e) {
        throw new FdlException(
            Text.quote(limit) + " is not an amount of memory",
            "Write FDL_MEMORY_LIMIT like 4GB.",
            e);
      }
      // A join on up to this many positions skips the row groups that hold none of them.
      lake.db()
          .execute(
              "SET dynamic_or_filter_threshold = 4096; SET preserve_insertion_order = false; SET enable_external_file_cache = false; "
                  + PLAN_QUICKLY);
    }
    return lake;
  }

  /**
   * Half of DuckDB's own default, which is most of the machine's or the container's memory. The
   * rest is for Java and for the catalogs.
   */
  private static String defaultLimit(Db db) throws SQLException {
    String own = db.text("SELECT current_setting('memory_limit')").orElseThrow();
    int unit = own.indexOf(' ');
    return Double.parseDouble(own.substring(0, unit)) / 2 + own.substring(unit);
  }

  /** Drops its DuckDB, which a failure may have left unusable, and all drafts. */
  public void startAgain() throws IOException {
    spoil();
    close();
    lake = null;
    drafts = new DraftFiles(repo);
  }

  /** Keeps its DuckDB from later operations, since a user's SQL may change anything in it. */
  public void spoil() {
    isSpoiled = true;
  }

  /** A name that nothing in this DuckDB has. */
  public String newName() {
    return "fdl_" + names++;
  }

  /** Runs one of many steps, and then drops the tables that it kept. */
  <T> T dropAfter(Errors.Call<T> step) throws IOException, SQLException {
    int first = names;
    T result = step.call();
    for (int i = first; i < names; i++) {
      db().execute("DROP TABLE IF EXISTS temp.fdl_" + i);
    }
    return result;
  }

  /** Keeps a query's rows in a temporary table, and returns its name. */
  public String keep(String query) throws IOException, SQLException {
    String name = newName();
    db().execute("CREATE TEMP TABLE " + name + " AS " + query);
    return name;
  }

  /**
   * Keeps a query's rows, with each join building its hash table on the right. A lake with no
   * statistics looks empty, so DuckDB would otherwise hash the lake. Asking it for statistics takes
   * a query for each column.
   */
  public String keepInOrder(String query) throws IOException, SQLException {
    String name = newName();
    // The driver plans the last statement of a call twice, and DuckLake's plans are costly.
    db().execute(
            "SET disabled_optimizers = 'common_subexpressions,join_order,build_side_probe_side,statistics_propagation'; CREATE TEMP TABLE %s AS %s; %s"
                .formatted(name, query, PLAN_QUICKLY));
    return name;
  }

  /** Attaches a lake of chosen files, and returns its name. */
  public String attach(Filler filler) throws IOException, SQLException {
    String name = newName();
    lake()
        .attachCopy(
            name,
            file -> {
              ScratchLake scratch =
                  new ScratchLake(catalogs, file, repo.config().dataDir(), drafts::find);
              filler.fill(scratch);
              scratch.finish();
            });
    return name;
  }

  @Override
  public void close() throws IOException {
    try (DraftFiles unused = drafts) {
      if (lake != null) {
        if (isSpoiled) {
          ((Engines.Lease) lake.db()).spoil();
        }
        lake.close();
      }
    }
  }
}
