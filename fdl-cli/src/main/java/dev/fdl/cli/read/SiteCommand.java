package dev.fdl.cli.read;

import dev.fdl.cli.base.Subcommand;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.serve.Site;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "site",
    description = "Write a repository's pages into it, for a static host.",
    footer = {"  fdl site towns --base https://data.example.org/towns/"})
public final class SiteCommand extends Subcommand {
  @Parameters(paramLabel = "REPO", description = "A folder or a bucket.")
  String location;

  @Option(
      names = "--base",
      paramLabel = "URL",
      description = "The address at which readers will find the repository.")
  Optional<String> base = Optional.empty();

  @Option(
      names = "--no-rows",
      description = "Write no rows, statistics or changed cells, and remove those of earlier runs.")
  boolean noRows;

  @Override
  public void run() throws IOException {
    Site.Result site;
    try (Store store = fdl.repositoryStore(location)) {
      site = Site.write(store, fdl.options(), base, !noRows, this::note);
    }
    note(
        "Wrote %s of %s%s."
            .formatted(
                Text.grouped(site.written()),
                Text.count(site.pages(), "page"),
                site.removed() == 0 ? "" : ", and removed " + Text.grouped(site.removed())));
    print(
        JsonObject.of("index", site.index())
            .with("pages", site.pages())
            .with("written", site.written())
            .with("removed", site.removed()),
        site.index());
  }
}
