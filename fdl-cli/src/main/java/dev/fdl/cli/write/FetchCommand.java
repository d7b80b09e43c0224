package dev.fdl.cli.write;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.FetchOptions;
import dev.fdl.FetchResult;
import dev.fdl.Repo;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.CopyLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fetch",
    description = "Take one branch from a fork, to review it. The fork is not trusted.",
    footer = {
      "  fdl fetch towns https://example.net/fork/ main:pr/12",
      "  fdl fetch towns s3://their-bucket/towns/ fix --max-size 20GB"
    })
public final class FetchCommand extends RepoCommand {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6}(?:\\.\\d+)?) ?([kmgt])b");

  @Parameters(index = "1", paramLabel = "FROM", description = "Another copy of the repository.")
  String from;

  @Parameters(
      index = "2",
      paramLabel = "BRANCH[:NAME]",
      description = "Its branch, and what to call that here.")
  String branch;

  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      description = "Refuse a branch that adds more. Default: 1GB.")
  Optional<String> maxSize = Optional.empty();

  @Option(
      names = "--no-check",
      description = "Take it even if it fails its declared checks. A merge still runs them.")
  boolean skipsChecks;

  @Override
  public void run() throws IOException {
    String[] names = branch.split(":", 2);
    FetchOptions named =
        names.length == 1 ? FetchOptions.of(branch) : FetchOptions.of(names[0]).withName(names[1]);
    FetchOptions options = maxSize.map(this::bytesOf).map(named::withMaxBytes).orElse(named);
    try (Store source = fdl.repositoryStore(from);
        Repo repo = skipsChecks ? open().withoutChecks() : open()) {
      FetchResult done = repo.fetch(source, options);
      String at =
          "The branch %s is %s at %s"
              .formatted(
                  done.branch(),
                  done.moved() ? "now" : "already",
                  repo.names().label(done.version()));
      print(
          JsonObject.of(done).with("version", Views.pinned(done.version())),
          (done.received().versions() > 0 ? "Fetched " + CopyLines.of(done.received()) + "\n" : "")
              + at);
      note(
          "To review it: fdl diff %s %s...%s"
              .formatted(Hints.word(location), repo.defaultBranch(), done.branch()));
    }
  }

  private long bytesOf(String typed) {
    Matcher size = SIZE.matcher(typed);
    if (!size.matches()) {
      throw misuse("Write --max-size like 500MB or 20GB.");
    }
    return (long)
        (Double.parseDouble(size.group(1))
            * Math.pow(1000, 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT))));
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    // Damage may be the fork's, so no repair of this repository is offered.
    return failure instanceof DamageException ? List.of() : super.waysPast(failure);
  }
}
