package dev.fdl.cli.read;

import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.common.json.JsonObject;
import dev.fdl.serve.LakeServer;
import dev.fdl.serve.ServeOptions;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    description = "Serve a repository and its pages over HTTP, read-only.",
    footer = {
      "  fdl serve towns",
      "  FDL_TOKEN=$(cat token) fdl serve s3://my-bucket/towns/ --host 0.0.0.0"
    })
public final class ServeCommand extends Subcommand {
  @Parameters(paramLabel = "REPO", description = "A folder or a bucket.")
  String location;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: 8080. 0 picks a free one.")
  int port = 8080;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "Where to listen. Default: 127.0.0.1, this machine only.")
  String host = "127.0.0.1";

  @Option(
      names = "--base",
      paramLabel = "URL",
      description = "The address that readers use, behind a proxy.")
  Optional<String> base = Optional.empty();

  @Override
  public void run() throws IOException {
    if (port < 0 || port > 65535) {
      throw misuse("--port must be from 0 to 65535.");
    }

    Optional<String> token = fdl.variable("FDL_TOKEN");
    ServeOptions options = new ServeOptions(host, port, token, base, this::note);
    RepoOptions quiet = fdl.options().withProgress(Progress.none());
    try (Store store = fdl.repositoryStore(location);
        LakeServer server = LakeServer.start(store, quiet, options)) {
      if (!server.isLoopback() && token.isEmpty()) {
        note(
            "Anyone who can reach this port can read the repository. Set FDL_TOKEN to ask for a token.");
      }
      print(JsonObject.of("url", server.url()), server.url());
      terminal().finish();
      server.join();
    }
  }
}
