package dev.fdl.cli.upkeep;

import dev.fdl.DamageException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Check refs, records, catalogs and data files. Damage exits 5.",
    footer = {"  fdl verify towns", "  fdl verify s3://my-bucket/towns/ --deep --json"})
public final class VerifyCommand extends RepoCommand {
  private static final int VERSIONS_SHOWN = 20;

  @Option(names = "--deep", description = "Also read and hash every data file.")
  boolean deep;

  @Option(
      names = "--pin",
      paramLabel = "PIN",
      description = "Also prove the version with this pin, which may follow a name: v3@PIN.")
  Optional<String> pin = Optional.empty();

  @Override
  public void run() {
    VerifyResult result;
    try (Repo repo = open()) {
      result = repo.verify(VerifyOptions.defaults().withDeep(deep).withPin(pin.map(Revision::of)));
      terminal().result(json ? Json.text(asJson(result)) : asText(result, repo.names()));
    }
    if (!result.isIntact()) {
      long files = result.damage().stream().map(VerifyResult.Finding::path).distinct().count();
      throw new DamageException("Found damage in " + Text.count(files, "file"));
    }
  }

  private JsonObject asJson(VerifyResult result) {
    return JsonObject.of("ok", result.isIntact())
        .with("deep", deep)
        .with("versions", result.versions().size())
        .with("files", result.files())
        .with("bytes", result.bytes())
        .with("damage", result.damage())
        .with("warnings", result.warnings());
  }

  private String asText(VerifyResult result, VersionNames names) {
    Map<VersionId, Version> versions = new HashMap<>();
    result.versions().forEach(version -> versions.put(version.id(), version));
    Function<VersionId, String> labels =
        id -> Optional.ofNullable(versions.get(id)).map(names::label).orElse(id.text());
    StringJoiner lines = new StringJoiner("\n");
    result.damage().forEach(finding -> lines.add(describe(finding, labels)));
    for (VerifyResult.Finding finding : result.warnings()) {
      String unreached = finding.versions().isEmpty() ? "" : ", which no ref reaches";
      lines.add("warning: " + describe(finding, labels) + unreached);
    }
    lines.add(
        "Checked %s and %s (%s) by %s%s"
            .formatted(
                Text.count(result.versions().size(), "version"),
                Text.count(result.files(), "data file"),
                Text.size(result.bytes()),
                deep ? "hash" : "size",
                result.isIntact()
                    ? ": no damage" + (pin.isPresent() ? ", and the pin matches" : "")
                    : ""));
    return lines.toString();
  }

  private static String describe(VerifyResult.Finding finding, Function<VersionId, String> labels) {
    String fault = Terminal.oneLine(finding.path() + " " + finding.problem());
    List<VersionId> ids = finding.versions();
    if (ids.isEmpty()) {
      return fault;
    }
    List<String> shown = ids.stream().limit(VERSIONS_SHOWN).map(labels).toList();
    int more = ids.size() - shown.size();
    return fault
        + "\n  affects "
        + String.join(", ", shown)
        + (more > 0 ? " and " + Text.grouped(more) + " more (see --json)" : "");
  }
}
