package dev.fdl.cli.write;

import dev.fdl.ConflictException;
import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Standing;
import dev.fdl.SyncOptions;
import dev.fdl.SyncResult;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.CopyLines;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sync",
    description =
        "Bring a clone's origin's changes in, merge where both have moved, and send ours back.",
    footer = {
      "  fdl sync towns",
      "  fdl sync towns --dry-run",
      "  fdl sync towns s3://my-bucket/towns/ --theirs"
    })
public final class SyncCommand extends RepoCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ORIGIN",
      description = "Another copy, which becomes the origin. Default: the last one.")
  Optional<String> given = Optional.empty();

  @Option(
      names = "--dry-run",
      description = "Only show what would happen, and exit as the command would.")
  boolean dryRun;

  @Mixin SideOptions sides;
  @Mixin AuthorOption author;
  @Mixin CheckOption checks;

  private String origin = "ORIGIN";

  @Override
  public void run() throws IOException {
    SyncOptions options =
        SyncOptions.defaults()
            .withResolution(sides.resolution(this))
            .withAuthor(author.resolve(fdl))
            .withDryRun(dryRun);
    try (Repo repo = checks.applyTo(open());
        Store store = fdl.repositoryStore(given.orElseGet(() -> originOf(repo, "")))) {
      origin = store.location();
      SyncResult done = repo.sync(store, options);
      print(
          JsonObject.of("origin", origin)
              .with("dry_run", dryRun)
              .with(done)
              .with("merges", done.merges().stream().map(Views::pinned).toList()),
          describe(done, repo.names()));
      done.warnings().forEach(warning -> note("warning: " + warning));
      if (done.readOnly()) {
        note(
            "The origin is read-only, so nothing is sent. Its owner can take your work with fdl fetch.");
      }
    }
  }

  static String originOf(Repo repo, String otherwise) {
    return repo.origin()
        .orElseThrow(
            () ->
                new FdlException(
                    repo.location() + " is not a clone, so it has no origin",
                    otherwise
                        + "To join this to another copy, run: fdl sync "
                        + Hints.word(repo.location())
                        + " ORIGIN"));
  }

  private String describe(SyncResult done, VersionNames names) {
    StringJoiner lines = new StringJoiner("\n").setEmptyValue("Up to date with " + origin);
    for (Standing ref : done.refs()) {
      String outcome =
          switch (ref.action()) {
            case NONE, LEAVE -> "";
            case BRING -> "brought in";
            case SEND -> "sent";
            case MERGE -> done.readOnly() ? "merged" : "merged and sent";
          };
      if (ref.action() != Standing.Action.NONE) {
        boolean happens =
            !outcome.isEmpty() && !(done.readOnly() && ref.action() == Standing.Action.SEND);
        lines.add(CopyLines.of(ref) + (happens ? (dryRun ? "; would be " : "; ") + outcome : ""));
      }
    }
    done.merges()
        .forEach(made -> lines.add("Made " + names.label(made) + ": " + LogLines.subject(made)));
    if (done.received().versions() > 0) {
      lines.add("Received " + CopyLines.of(done.received()));
    }
    if (done.sent().versions() > 0) {
      lines.add("Sent " + CopyLines.of(done.sent()));
    }
    return lines.toString();
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    if (!(failure instanceof ConflictException)) {
      // Damage may be the origin's, so no repair of the clone is offered.
      return failure instanceof DamageException ? List.of() : super.waysPast(failure);
    }
    String repository = Hints.word(location);
    List<String> ways =
        new ArrayList<>(
            sides.settling(
                "fdl sync "
                    + repository
                    + given.map(typed -> " " + Hints.word(typed)).orElse("")
                    + author.typed()));
    ways.add(
        "fdl fetch %s %s BRANCH:theirs && fdl merge WORK theirs --no-commit"
            .formatted(repository, Hints.word(origin)));
    return ways;
  }
}
