package dev.fdl.cli.read;

import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.iceberg.Iceberg;
import dev.fdl.iceberg.IcebergExport;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "iceberg",
    description = "Write a version's tables into the repository as Iceberg, for other engines.",
    footer = {
      "  fdl iceberg s3://my-bucket/towns/",
      "  fdl iceberg towns --ref v3 --base https://data.example.org/towns/"
    })
public final class IcebergCommand extends RepoCommand {
  @Mixin RevisionOptions revision;

  @Option(
      names = "--base",
      paramLabel = "URL",
      description =
          "The web address at which readers will find the repository, if not where you do.")
  Optional<String> base = Optional.empty();

  @Override
  public void run() throws IOException {
    IcebergExport done;
    try (Store store = fdl.repositoryStore(location)) {
      done = Iceberg.export(store, fdl.options(), revision.revision(), base);
    }
    done.leftOut()
        .forEach(
            one -> note("warning: " + Text.quote(one.table()) + " is left out: " + one.reason()));
    List<String> lines =
        new ArrayList<>(
            List.of("The catalog of " + done.version().label() + " is at " + done.catalog()));
    done.tables()
        .forEach(
            table ->
                lines.add(
                    "  %s (%s)  %s"
                        .formatted(
                            Text.oneLine(table.table()),
                            table.mode().name().toLowerCase(Locale.ROOT),
                            table.metadata())));
    print(JsonObject.of(done).with("version", done.version().id()), String.join("\n", lines));
  }
}
