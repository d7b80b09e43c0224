package dev.fdl.cli;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.ops.Attach;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "url",
    description = "Print where a version's catalog is, or a read-only ATTACH of it.",
    footer = {"  fdl url towns --attach", "  fdl url s3://my-bucket/towns/ --ref v3"})
final class UrlCommand extends Subcommand {
  @Parameters(paramLabel = "REPO", description = "The repository.")
  String location;

  @Mixin RevisionOptions revision;

  @Option(names = "--attach", description = "Print a whole ATTACH statement.")
  boolean attach;

  @Option(
      names = "--as",
      paramLabel = "NAME",
      description = "The database's name in the ATTACH. Default: the repository's.")
  @Nullable String name;

  @Override
  public void run() {
    if (name != null && name.isEmpty()) {
      throw misuse("--as needs a name.");
    }
    try (Repo repo = fdl.open(location)) {
      Version version = repo.resolve(revision.revision());
      String alias = name == null ? Attach.nameOf(repo.location()) : name;
      if (attach) {
        fdl.noteAccess(repo);
      }
      if (json) {
        Map<String, Object> result = Json.object("url", repo.url(version));
        result.put("attach", repo.attach(version, alias));
        result.put("version", Views.version(version));
        terminal().result(Json.text(result));
      } else {
        terminal().result(attach ? repo.attach(version, alias) : repo.url(version));
      }
    }
  }
}
