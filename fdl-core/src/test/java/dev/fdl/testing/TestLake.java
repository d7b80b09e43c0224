package dev.fdl.testing;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.CheckoutOptions;
import dev.fdl.CheckoutResult;
import dev.fdl.CommitOptions;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.store.PlainFolderStore;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A folder repository and a working catalog beside it, written and read through the real extension.
 *
 * <p>Failing SQL throws as {@link Duck} does, and a failing fdl call as {@link Repo} does.
 */
public final class TestLake implements AutoCloseable {
  private final Path root;
  private final Path work;
  private final Repo repo;
  private String attach;
  private Duck writer;
  private Duck reader;
  private boolean attached;

  private TestLake(Path root, Path work) {
    this.root = root;
    this.work = work;
    this.repo = Repo.init(store(root), options());
  }

  /** Starts {@code folder/repo}, or opens it, and checks it out to {@code folder/work.sqlite}. */
  public static TestLake in(Path folder) {
    TestLake lake = new TestLake(folder.resolve("repo"), folder.resolve("work.sqlite"));
    lake.checkout("HEAD");
    return lake;
  }

  /** The real folder store, or a plain one in core, which cannot depend on fdl-stores. */
  public static Store store(Path folder) {
    try {
      Class<?> stores = Class.forName("dev.fdl.stores.Stores");
      return (Store) stores.getMethod("open", String.class).invoke(null, folder.toString());
    } catch (ClassNotFoundException e) {
      return new PlainFolderStore(folder);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The default options, with the fetched extensions if there are any. */
  public static RepoOptions options() {
    return Duck.extensionDir()
        .map(RepoOptions.defaults()::withExtensionDir)
        .orElse(RepoOptions.defaults());
  }

  /** A second publisher of the same repository, with the working catalog {@code name.sqlite}. */
  public TestLake another(String name, String revision) {
    TestLake lake = new TestLake(root, work.resolveSibling(name + ".sqlite"));
    lake.checkout(revision);
    return lake;
  }

  public Repo repo() {
    return repo;
  }

  /** The repository's folder. */
  public Path root() {
    return root;
  }

  /** The working catalog's SQLite file. */
  public Path work() {
    return work;
  }

  /** The {@code ATTACH} that checkout gave. */
  public String attach() {
    return attach;
  }

  /** Checks out in place. The writer stays attached. */
  public CheckoutResult checkout(String revision) {
    return checkout(CheckoutOptions.of(Revision.of(revision)));
  }

  public CheckoutResult forceCheckout(String revision) {
    return checkout(CheckoutOptions.of(Revision.of(revision)).withForce(true));
  }

  private CheckoutResult checkout(CheckoutOptions options) {
    CheckoutResult result = repo.checkout(work, options);
    attach = result.attach();
    return result;
  }

  /** The writer: a DuckDB with the working catalog attached as {@code lake}, and in use. */
  public Duck duck() {
    if (writer == null) {
      writer = new Duck();
    }
    if (!attached) {
      writer.run(attach, "USE lake");
      attached = true;
    }
    return writer;
  }

  /** Makes the writer forget what it has cached. Its next use attaches again. */
  public void detach() {
    if (attached) {
      writer.run("USE memory", "DETACH lake");
      attached = false;
    }
  }

  public TestLake sql(String... statements) {
    duck().run(statements);
    return this;
  }

  /** Queries the working catalog. */
  public List<List<String>> rows(String query) {
    return duck().rows(query);
  }

  public String one(String query) {
    return duck().one(query);
  }

  /** Commits and pushes, and fails the test if nothing had changed. */
  public Version commit(String message) {
    return commit(CommitOptions.of(message));
  }

  public Version commit(CommitOptions options) {
    return repo.commit(work, options)
        .version()
        .orElseThrow(() -> new AssertionError("Nothing had changed"));
  }

  /** Commits to a new branch, which the working catalog then follows. */
  public Version commitToNewBranch(String branch) {
    return commit(CommitOptions.of(branch).withPush(PushOptions.defaults().withNewBranch(branch)));
  }

  /** An analyst's DuckDB with a version attached as {@code lake}, good until the next call. */
  public Duck read(Version version) {
    if (reader == null) {
      reader = new Duck();
    }
    reader.run("USE memory", "DETACH DATABASE IF EXISTS lake");
    reader.run(repo.attach(version, "lake"), "USE lake");
    return reader;
  }

  public Duck read(String revision) {
    return read(repo.resolve(Revision.of(revision)));
  }

  /** Runs SQL straight on the SQLite file, as a tool other than DuckDB would. */
  public void sqlite(String... statements) {
    try (Db sqlite = Databases.sqlite(work, false)) {
      for (String statement : statements) {
        sqlite.execute(statement);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Writes a query's result as a Parquet file that is not yet part of the lake. */
  public Path parquet(Path file, String query) {
    try {
      Files.createDirectories(file.getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    sql("COPY (%s) TO %s (FORMAT parquet)".formatted(query, literal(file.toString())));
    return file;
  }

  /** Lets a test damage a frozen catalog, which a folder keeps read-only. */
  public static Path writable(Path file) {
    file.toFile().setWritable(true);
    return file;
  }

  /** Every file in the data folder, sorted. */
  public List<Path> dataFiles() {
    if (!Files.exists(root.resolve("data"))) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(root.resolve("data"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    Stream.of(writer, reader).filter(Objects::nonNull).forEach(Duck::close);
    repo.close();
  }
}
