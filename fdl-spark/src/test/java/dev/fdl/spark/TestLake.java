package dev.fdl.spark;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A repository that the real DuckLake writes. */
final class TestLake implements AutoCloseable {
  static final Path EXTENSIONS = Path.of(System.getProperty("fdl.root"), ".cache", "extensions");

  final Repo repo;
  final Path work;
  private final Lake lake;
  private String catalog;

  TestLake(Path folder) {
    this(folder, Stores.open(folder.resolve("a lake%20").toString()));
  }

  TestLake(Path folder, Store store) {

    repo = Repo.init(store, RepoOptions.defaults().withExtensionDir(EXTENSIONS));
    work = folder.resolve("work.sqlite");
    repo.checkout(work);
    lake = repo.connect(work);
    sql("SET TimeZone = 'UTC'");
  }

  /** The name under which the shared Spark reads this lake. */
  String catalog() {
    if (catalog == null) {
      catalog = LocalSpark.catalog(Map.of("repo", repo.location()));
    }
    return catalog;
  }

  void sql(String... statements) {
    for (String sql : statements) {
      try (Statement statement = lake.connection().createStatement()) {
        statement.execute(sql);
      } catch (SQLException e) {
        throw new IllegalStateException(sql, e);
      }
    }
  }

  Version commit(String... statements) {
    sql(statements);
    // Spark is compared with DuckDB on the result, whichever rows the statements picked.
    repo.withoutChecks()
        .commit(work, CommitOptions.of("Change").withAuthor(Author.parse("Tester")));
    return repo.resolve(Revision.head());
  }

  /** DuckDB's answer. */
  List<String> rows(String sql) {
    try (Statement statement = lake.connection().createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      Object[] values = new Object[result.getMetaData().getColumnCount()];
      while (result.next()) {
        for (int i = 0; i < values.length; i++) {
          values[i] = result.getObject(i + 1);
        }
        rows.add(Rows.join(Stream.of(values)));
      }
      return rows.stream().sorted().toList();
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  /** Spark's answer, with {@code $} for this lake's main schema. */
  List<String> spark(String sql) {
    return LocalSpark.rows(sql.replace("$", catalog() + ".main"));
  }

  /** Runs a query in both, with {@code $} for the main schema. */
  void assertSame(String sql) {
    assertThat(spark(sql)).as(sql).isNotEmpty().isEqualTo(rows(sql.replace("$", "lake.main")));
  }

  /** A place in the data folder for a file that is to be added. */
  Path dataFile(String path) {
    Path file = Path.of(repo.location(), "data", path);
    try {
      Files.createDirectories(file.getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }

  void addFile(String table, String path, String query) {
    String file = literal(dataFile(path).toString());
    sql("COPY (%s) TO %s (FORMAT parquet)".formatted(query, file));
    addFile(table, dataFile(path));
  }

  void addFile(String table, Path file) {
    sql(
        "CALL ducklake_add_data_files('lake', %s, %s, allow_missing => true, ignore_extra_columns => true)"
            .formatted(literal(table), literal(file.toString())));
  }

  List<Path> files(String table, String column) {
    return rows(
            "SELECT %s FROM ducklake_list_files('lake', %s) WHERE %s IS NOT NULL"
                .formatted(column, literal(table), column))
        .stream()
        .map(Path::of)
        .toList();
  }

  @Override
  public void close() {
    lake.close();
    repo.close();
  }
}
