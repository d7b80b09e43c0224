package dev.fdl.cli.read;

import static java.util.stream.Collectors.joining;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.Repo;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.WebAddress;
import dev.fdl.iceberg.Iceberg;
import dev.fdl.iceberg.Snippet;
import java.util.List;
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
      "  fdl url towns --iceberg",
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

  @Option(
      names = "--iceberg",
      description = "Print how other engines connect to its Iceberg catalog.")
  boolean iceberg;

  @Override
  public void run() {
    if (iceberg) {
      printEngines();
      return;
    }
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
              .with("version", Views.pinned(found.version()))
              .with("warning", found.warning())
              .with("secret", base.isEmpty() ? repo.accessNote() : Optional.empty()),
          attach || follow ? found.sql() : found.url());
    }
  }

  private void printEngines() {
    if (attach || follow || name.isPresent()) {
      throw misuse("--iceberg does not go with --attach, --follow or --as.");
    }
    try (Repo repo = open()) {
      Optional<String> web = base.or(() -> Optional.of(repo.location()).filter(WebAddress::isWeb));
      String catalog =
          Iceberg.catalogAt(web.orElse("http://127.0.0.1:8080/"), repo, revision.revision());
      List<String> table =
          repo.tables(revision.resolve(repo)).stream()
              .findFirst()
              .map(first -> List.of(first.schema(), first.name()))
              .orElse(List.of("main", "TABLE"));
      note(
          web.isPresent()
              ? "That address must be fdl serve's, or a host that has what fdl iceberg --base wrote."
              : "First start: fdl serve " + Hints.word(location));
      List<Snippet> engines = Snippet.all(catalog, table, false);
      print(
          JsonObject.of("catalog", catalog).with("engines", engines),
          engines.stream()
              .map(snippet -> "# " + snippet.engine() + "\n" + snippet.code())
              .collect(joining("\n\n")));
    }
  }
}
