package dev.fdl.cli.write;

import dev.fdl.AdoptOptions;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Start a repository, empty or from a DuckLake. Harmless when repeated.",
    footer = {
      "  fdl init towns",
      "  fdl init s3://my-bucket/towns/",
      "  fdl init towns --from towns.ducklake"
    })
public final class InitCommand extends Subcommand {
  private static final List<String> NEED_FROM =
      List.of("--from-data", "--message", "--author", "--allow-encrypted", "--no-check");

  @Parameters(paramLabel = "REPO", description = "A new or empty folder, or s3://bucket/prefix/.")
  String location;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The folder for data files, inside the repository. Default: data/.")
  Optional<String> dataDir = Optional.empty();

  @Option(
      names = "--from",
      paramLabel = "SOURCE",
      description =
          "Copy in a DuckLake as version 1: its DuckDB or SQLite file, or a repository, whose tip is taken.")
  @Nullable String from;

  @Option(
      names = "--from-data",
      paramLabel = "PATH",
      description = "Where that lake's data is now, if not at its recorded data path.")
  Optional<String> fromData = Optional.empty();

  @Option(
      names = {"-m", "--message"},
      paramLabel = "MESSAGE",
      description = "The message of version 1.")
  Optional<String> message = Optional.empty();

  @Mixin AuthorOption author;

  @Option(
      names = "--allow-encrypted",
      description = "Adopt an encrypted lake, giving its keys to all who can read the repository.")
  boolean allowEncrypted;

  @Mixin CheckOption checks;

  @Override
  public void run() throws IOException {
    if (from != null) {
      adoptFrom(from);
      return;
    }
    for (String option : NEED_FROM) {
      if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
        throw misuse(option + " needs --from.");
      }
    }
    Store store = fdl.store(location);
    store.requireWritable();
    boolean existed = isRepository(store);
    try (Repo repo = Repo.init(store, repoOptions())) {
      print(
          JsonObject.of("location", repo.location()).with("created", !existed),
          (existed ? "There is already a repository at " : "Started a repository at ")
              + repo.location());
    }
  }

  private RepoOptions repoOptions() {
    return fdl.options().withDataDir(dataDir);
  }

  private static boolean isRepository(Store store) throws IOException {
    return store.stat(new Key("fdl.json")).isPresent();
  }

  private void adoptFrom(String typed) throws IOException {
    if (typed.matches("(?is)(s3|https?)://.*") || new File(typed).isDirectory()) {
      try (Store source = fdl.store(typed)) {
        if (isRepository(source)) {
          if (fromData.isPresent()) {
            throw misuse("--from-data is for a catalog file. A repository holds its own data.");
          }
          adopt(AdoptOptions.ofTip(source), source.location());
          return;
        }
      }
    }
    Path catalog = catalogFile(typed);
    adopt(AdoptOptions.of(catalog).withStores(fdl::store), catalog.toString());
  }

  /**
   * Accepts a path with ATTACH's prefixes. The error omits a connection string, which may hold a
   * password.
   */
  private static Path catalogFile(String typed) {
    String path = typed.replaceFirst("(?i)^(ducklake:)?((sqlite|duckdb):)?", "");
    if (path.matches("(?is)(postgres|postgresql|mysql|md):.*|.*://.*")) {
      throw new FdlException(
          "--from takes a DuckDB or SQLite file on this machine, or an fdl repository",
          "Download the catalog or, from PostgreSQL, copy it to a file as docs/publishing.md shows.");
    }
    return Path.of(path);
  }

  private void adopt(AdoptOptions lake, String source) {
    CommitOptions commit =
        lake.commit()
            .withMessage(message.orElse(lake.commit().message()))
            .withAuthor(author.resolve(fdl))
            .withAllowEncrypted(allowEncrypted);
    AdoptOptions options =
        lake.withCommit(commit).withRunsChecks(!checks.skip).withDataPath(fromData);
    try (Repo repo = Repo.adopt(fdl.store(location), repoOptions(), options)) {
      Version version = repo.resolve(Revision.head());
      print(
          JsonObject.of("location", repo.location()).with("version", version),
          "Adopted " + source + " as " + repo.names().label(version) + " of " + repo.location());
    }
  }
}
