package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.Repo;
import dev.fdl.cli.input.SqlScript;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.rows.CsvPrinter;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.cli.rows.TablePrinter;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.duckdb.DuckDBDriver;
import org.sqlite.SQLiteConfig;

/**
 * Runs the everyday commands in the current folder, so that the JVM sees which classes to archive.
 * It needs no DuckDB extension and no network.
 */
final class Training {
  /** The parts of the AWS SDK that a commit to S3 uses. The rest would only enlarge the archive. */
  private static final Pattern S3_CLIENT =
      Pattern.compile(
          "software\\.amazon\\.awssdk\\.(?!.*([Aa]sync|Publisher|Subscriber))"
              + "((core|awscore|auth|http|identity|checksums|retries|profiles|utils|endpoints"
              + "|protocols\\.(core|xml|query))\\..*"
              + "|services\\.s3\\.((Default)?S3|(auth|endpoints|internal\\.handlers)\\."
              + "|(model|transform)\\.(S3|NoSuchKey|ListObjectsV2|(Get|Head|Put|Delete)Objects?Re)).*)");

  private final Map<String, String> environment = Map.of("FDL_EXTENSION_DIR", "none");
  private final Terminal terminal =
      new Terminal(OutputStream.nullOutputStream(), System.err, false, false);

  private Training() {}

  public static void main(String[] arguments) throws Exception {
    Training training = new Training();
    training.publish("lake", "folder.sqlite");
    training.inspect("lake", "folder.sqlite");
    training.query("lake");
    SSLContext.getDefault().createSSLEngine();
    FileSystem jdk = FileSystems.getFileSystem(URI.create("jrt:/"));
    for (String tls : List.of("sun/security/ssl", "sun/net/www/protocol/https")) {
      load(jdk.getPath("/modules/java.base"), tls, name -> true);
    }
    for (Class<?> member : List.of(Main.class, Repo.class, Stores.class, DuckDBDriver.class)) {
      loadJar(jarOf(member), name -> name.startsWith(member.getPackageName()));
    }
    for (Path file : LocalFiles.children(LocalFiles.parent(jarOf(Main.class)))) {
      if (file.toString().endsWith(".jar")) {
        loadJar(file, S3_CLIENT.asMatchPredicate());
      }
    }
    load(List.of("dev.fdl.launcher.Start", "dev.fdl.packaging.Startup"));
    System.exit(0);
  }

  private void publish(String repo, String work) throws IOException, SQLException {
    fdl(0, "init", repo);
    fdl(0, "checkout", repo, work);
    Path rows = Path.of(work + ".parquet");
    try (Db duck = Db.emptyDuckDb()) {
      duck.execute(
          "COPY (SELECT 1 AS n) TO %s (FIELD_IDS {n: 1})".formatted(Sql.literal(rows.toString())));
    }
    for (String version : List.of("1", "2")) {
      try (Store store = Stores.open(repo, environment)) {
        Key file = new Key("data/main/t" + version + "/ducklake-0.parquet");
        store.write(file, Body.of(rows), new Store.Expect.Absent());
      }
      try (Db db = new Db(new SQLiteConfig().createConnection("jdbc:sqlite:" + work));
          InputStream script = requireNonNull(Training.class.getResourceAsStream("training.sql"))) {
        String sql =
            new String(script.readAllBytes(), UTF_8)
                .replace("$N", version)
                .replace("$BYTES", String.valueOf(Files.size(rows)));
        for (String statement : SqlScript.split(sql)) {
          db.execute(statement);
        }
      }
      fdl(0, "commit", work, "-m", "Add a table");
    }
    fdl(0, "checkout", repo, "second-" + work);
    fdl(0, "log", repo);
    fdl(0, "url", repo, "--attach");
  }

  private void inspect(String repo, String work) {
    fdl(0, "status", work);
    fdl(0, "log", repo, "--json");
    fdl(0, "url", repo, "--ref", "v1");
    fdl(0, "show", repo);
    fdl(0, "diff", repo, "v1", "v2");
    fdl(0, "verify", repo, "--deep");
    fdl(0, "--help");
  }

  private void query(String repo) throws SQLException {
    // This fails for want of DuckLake's extension, so the code that prints rows runs on a plain
    // DuckDB.
    fdl(1, "sql", repo, "FROM t1");
    try (Connection duckDb = new DuckDBDriver().connect("jdbc:duckdb:", new Properties())) {
      List<String> statements = SqlScript.split("CREATE TABLE t AS SELECT 1 AS n; FROM t");
      SqlRunner.run(duckDb, statements, new TablePrinter(terminal), /* isJob= */ false);
      SqlRunner.run(duckDb, List.of("FROM t"), new CsvPrinter(terminal), /* isJob= */ false);
    }
  }

  private void fdl(int expectedCode, String... arguments) {
    int code = Main.run(arguments, terminal, environment);
    if (code != expectedCode) {
      throw new IllegalStateException(List.of(arguments) + " ended with " + code);
    }
  }

  private static Path jarOf(Class<?> member) throws URISyntaxException {
    return Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static void loadJar(Path jar, Predicate<String> wanted) throws IOException {
    try (FileSystem contents = FileSystems.newFileSystem(jar)) {
      load(contents.getPath("/"), "", wanted);
    }
  }

  private static void load(Path root, String folder, Predicate<String> wanted) throws IOException {
    try (var files = Files.walk(root.resolve(folder))) {
      load(
          files
              .map(file -> root.relativize(file).toString())
              .filter(name -> name.endsWith(".class"))
              .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
              .filter(wanted)
              .toList());
    }
  }

  private static void load(List<String> classes) {
    for (String name : classes) {
      try {
        Class.forName(name, false, Training.class.getClassLoader());
      } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
        // No command can load this class either.
      }
    }
  }
}
