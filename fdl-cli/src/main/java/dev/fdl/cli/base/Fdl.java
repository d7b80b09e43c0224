package dev.fdl.cli.base;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.cli.output.Terminal;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The top command, and what all the others share. */
@Command(
    name = "fdl",
    description = "Keep versions of a DuckLake on a folder or S3, with no server.",
    synopsisSubcommandLabel = "COMMAND",
    footerHeading = "%nExample:%n",
    footer = {
      "  fdl init towns",
      "  fdl checkout towns work.sqlite",
      "  fdl sql work.sqlite \"CREATE TABLE towns AS FROM 'towns.csv'\"",
      "  fdl commit work.sqlite -m 'Add towns'",
      "  fdl url towns --attach",
      "",
      "Exit codes: 0 done, 1 error, 2 usage, 3 refused, 4 outcome unknown, 5 damage,",
      "6 a check failed."
    })
public final class Fdl implements Runnable {
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      description = "Show fdl's version.")
  boolean version;

  private final Terminal terminal;
  private final Map<String, String> environment;

  private final Optional<Caller> caller;

  public Fdl(Terminal terminal, Map<String, String> environment, Optional<Caller> caller) {
    this.caller = caller;
    this.terminal = terminal;
    this.environment = environment;
  }

  @Override
  public void run() {
    if (!version) {
      throw new ParameterException(spec.commandLine(), "Give a command.");
    }
    String release = Fdl.class.getPackage().getImplementationVersion();
    terminal.result("fdl " + requireNonNullElse(release, "(not built as a jar)"));
  }

  public Terminal terminal() {
    return terminal;
  }

  public Optional<Caller> caller() {
    return caller;
  }

  /** An environment variable that is set and not blank. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  public Store store(String location) {
    Store store = Stores.open(location, environment);
    return store.folder().isPresent() || caller.isPresent()
        ? store
        : WatchedStore.of(store, terminal.waits());
  }

  public RepoOptions options() {
    RepoOptions options =
        RepoOptions.defaults()
            .withProgress(caller.map(Caller::progress).orElse(terminal.progress()))
            .withMemoryLimit(variable("FDL_MEMORY_LIMIT"))
            .withExtensionDir(variable("FDL_EXTENSION_DIR").map(Path::of));
    // The options refuse zero with a hint, which also suits text that is no number.
    return variable("FDL_CHECK_SECONDS")
        .map(seconds -> seconds.matches("\\d{1,9}") ? seconds : "0")
        .map(seconds -> options.withCheckTimeLimit(Duration.ofSeconds(Long.parseLong(seconds))))
        .orElse(options);
  }

  public Repo open(String location) {
    Supplier<Repo> anew = () -> Repo.open(repositoryStore(location), options());
    return caller.isPresent() ? caller.get().open(location, anew) : anew.get();
  }

  public Store repositoryStore(String location) {
    if (isWorkingCatalog(location)) {
      throw new FdlException(
          location + " is a working catalog, not a repository",
          "Give its repository: " + Repo.locationOf(Path.of(location)));
    }
    return store(location);
  }

  public static boolean isWorkingCatalog(String location) {
    return !location.contains("://")
        && Files.isRegularFile(Path.of(location))
        && (Files.isDirectory(Path.of(location + ".fdl"))
            || Files.isSymbolicLink(Path.of(location)));
  }

  /** Prints the SQL that a user's own DuckDB needs to reach the store, if it needs any. */
  public void noteAccess(Repo repo) {
    repo.accessNote()
        .ifPresent(
            sql -> terminal.note("DuckDB first needs this, with your keys if any:\n  " + sql));
  }
}
