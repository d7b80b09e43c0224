package dev.fdl.cli.write;

import dev.fdl.CheckoutOptions;
import dev.fdl.CheckoutResult;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.common.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "checkout",
    description = "Make a working catalog, and print the ATTACH that opens it for writing.",
    footer = {
      "  fdl checkout towns work.sqlite",
      "  duckdb -cmd \"$(fdl checkout s3://my-bucket/towns/ work.sqlite --ref draft)\""
    })
public final class CheckoutCommand extends RepoCommand {
  @Parameters(index = "1", paramLabel = "WORK", description = "The SQLite file to make or update.")
  Path work;

  @Mixin RevisionOptions revision;

  @Option(names = "--force", description = "Discard uncommitted and unpushed work.")
  boolean force;

  @Override
  public void run() {
    try (Repo repo = open()) {
      VersionNames names = repo.names().readAhead();
      CheckoutResult done =
          repo.checkout(work, CheckoutOptions.of(revision.revision()).withForce(force));
      Function<Version, String> label =
          version ->
              done.branch().isPresent()
                  ? names.labelOn(done.branch().get(), version)
                  : names.label(version);
      note(
          "Checked out "
              + done.version().map(label).orElse("an empty lake")
              + done.branch().map(name -> " on " + name).orElse(", on no branch"));
      if (done.rewritten()) {
        note(WorkCommand.ATTACH_AGAIN);
      }
      fdl.noteAccess(repo);
      print(
          JsonObject.of("attach", done.attach())
              .with("branch", done.branch().orElse(null))
              .with("version", done.version().orElse(null)),
          done.attach());
    }
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    if (!(failure instanceof UnsavedWorkException)) {
      return super.waysPast(failure);
    }
    String again =
        "fdl checkout " + Hints.word(location) + " " + Hints.word(work) + revision.typed();
    return List.of("fdl commit " + Hints.word(work) + " -m MESSAGE", again + " --force");
  }
}
