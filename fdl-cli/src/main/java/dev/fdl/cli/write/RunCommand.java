package dev.fdl.cli.write;

import static java.util.stream.Collectors.joining;

import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.ConflictException;
import dev.fdl.DamageException;
import dev.fdl.EncryptedLakeException;
import dev.fdl.FdlException;
import dev.fdl.Input;
import dev.fdl.Job;
import dev.fdl.Lake;
import dev.fdl.NoBranchException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.RunResult;
import dev.fdl.StaleBaseException;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.Caller;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.input.ChildProcess;
import dev.fdl.cli.input.EncodingOption;
import dev.fdl.cli.input.SqlScript;
import dev.fdl.cli.input.TextFile;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.cli.output.Waits;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.cli.rows.TablePrinter;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.CheckText;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
public final class RunCommand extends RepoCommand {
  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      description = "After --, a program and its arguments.")
  List<String> command = new ArrayList<>();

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
  Optional<String> ref = Optional.empty();

  @Option(
      names = "--declare",
      paramLabel = "FILE",
      description = "Set keys and checks from a TOML file.")
  Optional<Path> declare = Optional.empty();

  @Option(
      names = "--tag",
      paramLabel = "NAME",
      description = "Tag the resulting tip, unless that tag exists.")
  Optional<String> tag = Optional.empty();

  @Option(
      names = "--work",
      paramLabel = "WORK",
      description = "Use this working catalog and keep it, to look into a failure.")
  Optional<Path> work = Optional.empty();

  @Option(
      names = "--keep-snapshots",
      description = "Keep DuckLake's earlier snapshots in the version.")
  boolean keepSnapshots;

  @Option(
      names = "--merge",
      paramLabel = "REV",
      description = "Merge this branch first. The job settles the tables that it rebuilds.")
  Optional<String> merge = Optional.empty();

  @Option(
      names = "--dry-run",
      description = "Run the job, show its changes and the checks, and leave nothing.")
  boolean dryRun;

  @Mixin InputOptions inputs;
  @Mixin CommitFlags flags;

  @Override
  public void run() {
    if (command.isEmpty() == (sql == null) && fdl.caller().isEmpty()) {
      throw misuse("Give either --sql FILE, or a command after --.");
    }
    flags.publish.merges = merge.isPresent();
    RunOptions options =
        RunOptions.of(flags.options(this))
            .withMerge(merge.map(Revision::of))
            .withDryRun(dryRun)
            .withIfInputsChanged(inputs.ifChanged)
            .withKeepSnapshots(keepSnapshots)
            .withRevision(ref.map(Revision::of).orElse(Revision.head()))
            .withDeclarations(declare.map(TextFile::toml))
            .withTag(tag)
            .withWork(work);
    List<String> statements = sql == null ? List.of() : SqlScript.split(encoding.read(sql));
    if (sql != null && statements.isEmpty()) {
      throw new FdlException(
          (sql.toString().equals("-") ? "Standard input" : sql) + " holds no SQL statement",
          "Nothing was published. Check that the script is whole.");
    }
    try (Repo repo = flags.checks.applyTo(open());
        InputOptions others = inputs) {
      Job job =
          sql == null
              ? fdl.caller().map(Caller::job).orElse(this::runCommand)
              : workspace -> runSql(repo, workspace, statements);
      report(repo.names().readAhead(), repo.run(options.withInputs(others.open(this)), job));
    } catch (ChildProcess.Failed e) {
      print(JsonObject.of("status", e.status), "");
      throw e;
    }
  }

  private void runCommand(Job.Workspace workspace) throws IOException {
    try (Scratch scratch = Scratch.create()) {
      // In its usual folder dlt would remember a load that was never published, and skip its rows.
      String dltFolder = fdl.variable("DLT_DATA_DIR").orElse(scratch.resolve("dlt").toString());
      Map<String, String> variables =
          Map.of(
              "FDL_ATTACH",
              workspace.attach(),
              "FDL_CATALOG",
              workspace.catalog().toString(),
              "FDL_DATA_PATH",
              workspace.dataPath(),
              "FDL_INPUTS",
              Json.text(workspace.inputs().stream().map(Input.Attached::input).toList()),
              "DLT_DATA_DIR",
              dltFolder);
      String written =
          work.map(kept -> "What it wrote is kept in " + kept + ".")
              .orElse("To look at what it wrote, run it again with --work WORK.");
      ChildProcess.run(command, variables, terminal(), json, "Nothing was published. " + written);
    }
  }

  private void runSql(Repo repo, Job.Workspace workspace, List<String> statements)
      throws IOException, SQLException {
    Terminal output = json ? terminal().onStderr() : terminal();
    try (Lake lake = repo.connect(workspace.catalog());
        Waits.Wait unused = terminal().waits().forDuckDb("run the SQL", repo)) {
      workspace.attachInputs(lake.connection());
      SqlRunner.run(lake.connection(), statements, new TablePrinter(output), /* isJob= */ true);
    } finally {
      if (json) {
        output.finish();
      }
    }
  }

  private void report(VersionNames names, RunResult done) {
    done.push().note().ifPresent(this::note);
    List<String> lines = new ArrayList<>();
    if (done.skipped()) {
      lines.add("Skipped: no input has moved");
    } else if (done.version().isEmpty() && done.changes().isEmpty()) {
      lines.add("Nothing changed" + done.tip().map(tip -> " since " + names.label(tip)).orElse(""));
    }
    boolean wouldPublish = dryRun && !done.changes().isEmpty();
    lines.add(
        (wouldPublish ? "Would change:" : PublishOptions.describe(done.push(), names))
            + ChangeLines.below(done.changes()));
    if (dryRun && !done.checks().isEmpty()) {
      lines.add(
          "Checks:"
              + done.checks().stream()
                  .map(check -> "\n  " + CheckText.of(check).replace("\n", "\n  "))
                  .collect(joining()));
    }
    if (done.checks().stream().anyMatch(check -> check.outcome() == CheckResult.Outcome.FAILED)) {
      exitCode = Exits.CHECK;
    }
    done.tag().ifPresent(named -> lines.add(describe(named, done.tip().orElseThrow(), names)));
    lines.removeIf(String::isEmpty);
    Optional<JsonObject> tagged =
        done.tag()
            .map(named -> JsonObject.of("name", named.name()).with("version", named.version()));
    print(
        Views.made(done.version())
            .with("tip", done.tip().map(Version::id).orElse(null))
            .with("tag", tagged.orElse(null))
            .with("skipped", done.skipped())
            .with("changes", Views.changes(done.changes()))
            .with("checks", done.checks())
            .with(Views.push(done.push())),
        String.join("\n", lines));
  }

  private static String describe(Ref named, Version tip, VersionNames names) {
    return tip.id().equals(named.version())
        ? "The tag " + named.name() + " names " + names.label(tip)
        : "The tag " + named.name() + " exists, and stays at " + named.version().abbreviated();
  }

  /** The job's arguments may hold a secret, so a hint leaves them out. */
  @Override
  protected List<String> typedWords() {
    List<String> words = new ArrayList<>(super.typedWords());
    if (command.size() > 1) {
      words.subList(words.size() - command.size() + 1, words.size()).clear();
      words.add("...");
    }
    return words;
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    if (failure instanceof OutcomeUnknownException unknown) {
      return unknown.work().map(this::waysToFinish).orElse(List.of());
    }
    if (failure instanceof ConflictException
        && merge.isPresent()
        && work.isEmpty()
        && !flags.publish.sides.isGiven()) {
      return List.of(again("--ours"), again("--theirs"));
    }
    if (failure instanceof NoBranchException) {
      return List.of(again("--branch NEW"));
    }
    if (work.isPresent() && !(failure instanceof DamageException)) {
      return waysFromKeptWork(failure, Hints.word(work.get()));
    }
    if (failure instanceof StaleBaseException && !flags.publish.rebase) {
      return List.of(again("--rebase"));
    }
    return failure instanceof EncryptedLakeException
        ? List.of(again("--allow-encrypted"))
        : super.waysPast(failure);
  }

  private List<String> waysToFinish(Path kept) {
    String push = "fdl push " + Hints.word(kept) + flags.publish.typed();
    String branch =
        flags.publish.branch.or(() -> ref).map(name -> " " + Hints.word(name)).orElse("");
    return tag.isEmpty()
        ? List.of(push)
        : List.of(push, "fdl tag " + Hints.word(location) + " " + Hints.word(tag.get()) + branch);
  }

  /** The job need not run again, because the working catalog holds what it wrote. */
  private List<String> waysFromKeptWork(FdlException failure, String kept) {
    String push = "fdl push " + kept;
    String commit =
        "fdl commit "
            + kept
            + flags.typed()
            + " --if-changed"
            + (keepSnapshots ? "" : " --forget-snapshots");
    if (failure instanceof UnsavedWorkException) {
      return List.of(commit, "fdl checkout " + Hints.word(location) + " " + kept + " --force");
    }
    if (failure instanceof StaleBaseException) {
      return List.of(push + " --rebase", push + " --branch NEW");
    }
    if (failure instanceof ConflictException) {
      return flags.publish.waysPastConflict(push);
    }
    if (failure instanceof CheckFailedException) {
      return List.of(commit + " --no-check");
    }
    return failure instanceof EncryptedLakeException
        ? List.of(commit + " --allow-encrypted")
        : List.of();
  }
}
