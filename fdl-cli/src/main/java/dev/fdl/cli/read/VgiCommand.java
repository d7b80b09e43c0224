package dev.fdl.cli.read;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.Fdl;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.DatabaseName;
import dev.fdl.store.Store;
import dev.fdl.vgi.VgiWorker;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "vgi",
    description = "Offer a repository's versions to DuckDB. Its vgi extension runs this command.",
    sortOptions = false,
    sortSynopsis = false,
    footerHeading = "%nExamples, in DuckDB:%n",
    footer = {
      "  ATTACH 'towns' (TYPE vgi, LOCATION 'fdl vgi s3://my-bucket/towns/');",
      "  FROM towns.main.towns AT (VERSION => 'v1');",
      "  FROM towns.fdl.versions;"
    })
public final class VgiCommand implements Runnable {
  @ParentCommand Fdl fdl;
  @CommandLine.Spec CommandLine.Model.CommandSpec spec;

  @Parameters(paramLabel = "REPO", description = "The repository.")
  String location;

  @Option(names = "--writable", description = "Let COPY TO commit.")
  boolean writable;

  @Mixin AuthorOption author;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The catalog's name in vgi_catalogs(). Default: the repository's.")
  @Nullable String name;

  @Option(
      names = "--unix",
      paramLabel = "SOCKET",
      description = "Listen here, not on standard input. A launch: LOCATION adds it.")
  @Nullable Path socket;

  @Option(
      names = "--idle-timeout",
      paramLabel = "SECONDS",
      description = "With --unix, exit after this long unused; 0 for never. Default: 300.")
  double idleSeconds = 300;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Override
  public void run() {
    if (!(idleSeconds >= 0)) {
      throw new ParameterException(spec.commandLine(), "--idle-timeout cannot be negative.");
    }
    if (socket == null && Boolean.getBoolean("fdl.stdout.terminal")) {
      throw new ParameterException(
          spec.commandLine(), "This command is for DuckDB to run, as the LOCATION of an ATTACH.");
    }
    // The protocol uses stdout, so one line that a library printed there would hang the client.
    System.setOut(System.err);
    Errors.run(this::serve);
  }

  private void serve() throws IOException {
    try (Store store = fdl.store(location);
        VgiWorker worker = worker(store)) {
      if (socket == null) {
        worker.serve(
            new FileInputStream(FileDescriptor.in).getChannel(),
            new FileOutputStream(FileDescriptor.out).getChannel());
      } else {
        worker.listen(
            socket, Duration.ofMillis((long) Math.ceil(idleSeconds * 1000)), this::announce);
      }
    }
  }

  private VgiWorker worker(Store store) {
    RepoOptions options = fdl.options().withProgress(Progress.none());
    String catalog = requireNonNullElse(name, DatabaseName.of(store.location()));
    return writable
        ? VgiWorker.writable(store, options, catalog, () -> author.resolve(fdl))
        : VgiWorker.readOnly(store, options, catalog);
  }

  private void announce() {
    fdl.terminal().data("UNIX:" + socket + "\n");
    fdl.terminal().finish();
  }
}
