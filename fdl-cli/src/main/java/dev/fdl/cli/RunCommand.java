package dev.fdl.cli;

import dev.fdl.CheckFailedException;
import dev.fdl.CommitOptions;
import dev.fdl.ConflictException;
import dev.fdl.EncryptedLakeException;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.Lake;
import dev.fdl.NoBranchException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.RunResult;
import dev.fdl.StaleBaseException;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = {
      "Run a command or SQL on a new checkout, check the result, and publish what changed.",
      "The command gets FDL_ATTACH, FDL_CATALOG and FDL_DATA_PATH."
    },
    footer = {
      "  fdl run flights -m 'Nightly' --sql load.sql",
      "  fdl run s3://my-bucket/flights/ -m 'Nightly' --declare lake.toml -- dbt build"
    })
final class RunCommand extends RepoCommand {
  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      description = "After --, a program and its arguments.")
  List<String> command = new ArrayList<>();

  @Option(
      names = {"-m", "--message"},
      required = true,
      paramLabel = "MESSAGE",
      description = "What changed, in up to 64 KB.")
  String message = "";

  @Option(
      names = "--sql",
      paramLabel = "FILE",
      description = "Run the statements in a file, or in standard input for '-'.")
  @Nullable Path sql;

  @Mixin EncodingOption encoding;

  @Option(
      names = "--ref",
      paramLabel = "BRANCH",
      description = "Where to start. Default: the default branch.")
  @Nullable String ref;

  @Option(
      names = "--declare",
      paramLabel = "FILE",
      description = "Set keys and checks from a TOML file.")
  @Nullable Path declare;

  @Option(
      names = "--tag",
      paramLabel = "NAME",
      description = "Tag the resulting tip, unless that tag exists.")
  @Nullable String tag;

  @Option(
      names = "--work",
      paramLabel = "WORK",
      description = "Use this working catalog and keep it, to look into a failure.")
  @Nullable Path work;

  @Option(
      names = "--keep-snapshots",
      description = "Keep DuckLake's earlier snapshots in the version.")
  boolean keepSnapshots;

  @Option(
      names = "--allow-encrypted",
      description = "Commit an encrypted lake, giving its keys to all who can read the repository.")
  boolean allowEncrypted;

  @Mixin AuthorOption author;
  @Mixin MetaOption meta;
  @Mixin PublishOptions publish;
  @Mixin CheckOption checks;

  private record Outcome(
      @Nullable Version version, @Nullable VersionId tip, @Nullable Tagged tag) {}

  private record Tagged(String name, VersionId version) {}

  private record Failure(int status) {}

  @Override
  public void run() {
    if (command.isEmpty() == (sql == null)) {
      throw misuse("Give either --sql FILE, or a command after --.");
    }
    RunOptions options = options();
    List<String> statements = sql == null ? List.of() : SqlScript.split(encoding.read(sql));
    if (sql != null && statements.isEmpty()) {
      throw new FdlException(
          (sql.toString().equals("-") ? "Standard input" : sql) + " holds no SQL statement",
          "Nothing was published. Check that the script is whole.");
    }
    try (Repo repo = checks.applyTo(fdl.open(location))) {
      report(
          repo.names().readAhead(),
          repo.run(
              options,
              workspace -> {
                if (sql == null) {
                  runCommand(workspace);
                } else {
                  runSql(repo, workspace, statements);
                }
              }));
    } catch (ChildProcess.Failed e) {
      print(new Failure(e.status), "");
      throw e;
    }
  }

  private RunOptions options() {
    RunOptions options =
        RunOptions.of(
                meta.addTo(CommitOptions.of(message), this)
                    .withAuthor(author.resolve(fdl))
                    .withAllowEncrypted(allowEncrypted)
                    .withPush(publish.options(this)))
            .withKeepSnapshots(keepSnapshots);
    options = ref == null ? options : options.withRevision(Revision.of(ref));
    options = declare == null ? options : options.withDeclarations(DeclareCommand.read(declare));
    options = tag == null ? options : options.withTag(tag);
    return work == null ? options : options.withWork(work);
  }

  private String afterFailure() {
    return work == null
        ? "Nothing was published. To look at what it wrote, run it again with --work WORK."
        : "Nothing was published. What it wrote is kept in " + work + ".";
  }

  private void runCommand(Job.Workspace workspace) throws IOException {
    try (Scratch scratch = Scratch.create()) {
      ChildProcess.run(
          command,
          Map.of(
              "FDL_ATTACH",
              workspace.attach(),
              "FDL_CATALOG",
              workspace.catalog().toString(),
              "FDL_DATA_PATH",
              workspace.dataPath(),
              // In its usual folder dlt would remember a load that was never published, and skip
              // those rows.
              "DLT_DATA_DIR",
              fdl.variable("DLT_DATA_DIR").orElse(scratch.resolve("dlt").toString())),
          terminal(),
          json,
          afterFailure());
    }
  }

  private void runSql(Repo repo, Job.Workspace workspace, List<String> statements) {
    Terminal output = json ? terminal().onStderr() : terminal();
    try (Lake lake = repo.connect(workspace.catalog());
        Waits.Wait unused = terminal().waits().forDuckDb("run the SQL", repo)) {
      SqlRunner.run(
          lake.connection(),
          statements,
          RowPrinter.asTable(output),
          index -> "This was statement " + (index + 1) + ", and nothing was published. ");
    } finally {
      if (json) {
        output.finish();
      }
    }
  }

  private void report(VersionNames names, RunResult done) {
    done.push().note().ifPresent(terminal()::note);
    List<String> lines = new ArrayList<>();
    if (done.version().isEmpty()) {
      lines.add("Nothing changed" + done.tip().map(tip -> " since " + names.label(tip)).orElse(""));
    }
    lines.add(PublishOptions.describe(done.push(), names));
    done.version()
        .ifPresent(
            version -> ChangeLines.of(version.changes()).forEach(line -> lines.add("  " + line)));
    done.tag()
        .ifPresent(
            named ->
                lines.add(
                    "The tag "
                        + named.name()
                        + (done.tip().orElseThrow().id().equals(named.version())
                            ? " names " + names.label(done.tip().orElseThrow())
                            : " exists, and stays at " + named.version().abbreviated())));
    lines.removeIf(String::isEmpty);
    print(
        JsonObject.of(
                new Outcome(
                    done.version().orElse(null),
                    done.tip().map(Version::id).orElse(null),
                    done.tag()
                        .map(named -> new Tagged(named.name(), named.version()))
                        .orElse(null)))
            .with(Views.push(done.push())),
        String.join("\n", lines));
  }

  /** The commands that finish or repeat a run after this failure. */
  List<String> waysPast(FdlException failure) {
    if (failure instanceof OutcomeUnknownException unknown) {
      return unknown.work().stream()
          .flatMap(
              kept ->
                  Stream.concat(
                      Stream.of("fdl push " + Hints.word(kept.toString()) + publish.typed()),
                      Stream.ofNullable(tag)
                          .map(
                              name ->
                                  "fdl tag %s %s%s"
                                      .formatted(
                                          Hints.word(location),
                                          Hints.word(name),
                                          Stream.of(publish.branch, ref)
                                              .filter(Objects::nonNull)
                                              .findFirst()
                                              .map(branch -> " " + Hints.word(branch))
                                              .orElse("")))))
          .toList();
    }
    if (failure instanceof NoBranchException) {
      return List.of(Hints.again(this, "--branch", "NEW"));
    }
    if (work == null) {
      return failure instanceof StaleBaseException && !publish.rebase
          ? List.of(Hints.again(this, "--rebase"))
          : failure instanceof CheckFailedException
              ? List.of(Hints.again(this, "--no-check"))
              : failure instanceof EncryptedLakeException
                  ? List.of(Hints.again(this, "--allow-encrypted"))
                  : List.of();
    }
    String kept = Hints.word(work.toString());
    String commit =
        "fdl commit "
            + kept
            + " -m "
            + Hints.word(message)
            + " --if-changed"
            + (keepSnapshots ? "" : " --forget-snapshots")
            + author.typed()
            + meta.typed()
            + publish.typed();
    if (failure instanceof UnsavedWorkException) {
      return List.of(commit, "fdl checkout " + Hints.word(location) + " " + kept + " --force");
    }
    if (failure instanceof StaleBaseException || failure instanceof ConflictException) {
      return Stream.concat(
              failure instanceof ConflictException
                  ? publish.sides.settling("fdl push " + kept + " --rebase").stream()
                  : Stream.of("fdl push " + kept + " --rebase"),
              Stream.of("fdl push " + kept + " --branch NEW"))
          .toList();
    }
    return failure instanceof CheckFailedException
        ? List.of(commit + " --no-check")
        : failure instanceof EncryptedLakeException
            ? List.of(commit + " --allow-encrypted")
            : List.of();
  }
}
