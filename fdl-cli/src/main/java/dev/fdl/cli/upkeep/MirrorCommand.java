package dev.fdl.cli.upkeep;

import dev.fdl.MirrorResult;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "mirror",
    description = "Copy a repository to another place, sending only what is missing.",
    footer = {
      "  fdl mirror towns s3://my-bucket/towns/",
      "  fdl mirror https://example.org/towns/ towns"
    })
public final class MirrorCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FROM", description = "The repository to copy.")
  String from;

  @Parameters(
      index = "1",
      paramLabel = "TO",
      description = "A new or empty place, or an earlier mirror.")
  String to;

  @Override
  public void run() throws IOException {
    try (Store target = fdl.store(to);
        Repo source = fdl.open(from)) {
      report(source.mirror(target), target.location());
    }
  }

  private void report(MirrorResult done, String location) {
    JsonObject result =
        JsonObject.of("location", location)
            .with("versions", done.versions())
            .with("files", done.files())
            .with("bytes", done.bytes())
            .with("updated", Views.paths(done.updated()))
            .with("only_in_target", Views.paths(done.onlyInTarget()))
            .with("warnings", done.warnings());
    StringJoiner text = new StringJoiner("\n").setEmptyValue(location + " is up to date");
    if (done.versions() > 0 || done.bytes() > 0) {
      text.add(
          "Copied %s and %s (%s) to %s"
              .formatted(
                  Text.count(done.versions(), "version"),
                  Text.count(done.files(), "data file"),
                  Text.size(done.bytes()),
                  location));
    }
    done.updated()
        .forEach(ref -> text.add("The " + name(ref) + " is now at " + ref.version().abbreviated()));
    print(result, text.toString());
    done.warnings().forEach(this::note);
    for (Ref ref : done.onlyInTarget()) {
      note("The " + name(ref) + " is not in the source, and was left as it is.");
    }
  }

  private static String name(Ref ref) {
    return (ref.kind() == Ref.Kind.BRANCH ? "branch " : "tag ") + ref.name();
  }
}
