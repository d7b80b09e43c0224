package dev.fdl.cli.read;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.Repo;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.common.json.JsonObject;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "url",
    description = "Print where a version's catalog is, or a read-only ATTACH of it.",
    footer = {
      "  fdl url towns --attach",
      "  fdl url s3://my-bucket/towns/ --ref v3",
      "  fdl url towns --follow --base https://example.org/towns/"
    })
public final class UrlCommand extends RepoCommand {
  @Mixin RevisionOptions revision;

  @Option(names = "--attach", description = "Print a whole ATTACH statement.")
  boolean attach;

  @Option(
      names = "--as",
      paramLabel = "NAME",
      description =
          "The database's name in the ATTACH. Default: the repository's, or lake if a view or macro needs that.")
  Optional<String> name = Optional.empty();

  @Option(
      names = "--base",
      paramLabel = "URL",
      description = "Where readers find the repository, if not where you do.")
  Optional<String> base = Optional.empty();

  @Option(
      names = "--follow",
      description = "Print SQL that attaches the branch's tip whenever it runs.")
  boolean follow;

  @Override
  public void run() {
    if (name.equals(Optional.of(""))) {
      throw misuse("--as needs a name.");
    }
    AttachOptions options =
        AttachOptions.of(revision.revision()).withFollow(follow).withName(name).withBase(base);
    try (Repo repo = open()) {
      Attachment found = repo.attachment(options);
      if ((attach || follow) && base.isEmpty()) {
        fdl.noteAccess(repo);
      }
      found.warning().ifPresent(warning -> note("warning: " + warning));
      print(
          JsonObject.of("url", found.url())
              .with("attach", found.sql())
              .with("version", found.version())
              .with("warning", found.warning())
              .with("secret", base.isEmpty() ? repo.accessNote() : Optional.empty()),
          attach || follow ? found.sql() : found.url());
    }
  }
}
