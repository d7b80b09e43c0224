package dev.fdl.cli;

import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.common.errors.Errors;
import dev.fdl.serve.LakeServer;
import dev.fdl.serve.ServeOptions;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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
final class ServeCommand extends Subcommand {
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
  @Nullable String base;

  private record Result(String url) {}

  @Override
  public void run() {
    if (port < 0 || port > 65535) {
      throw misuse("--port must be from 0 to 65535.");
    }
    Errors.run(this::serve);
  }

  private void serve() throws IOException {
    Optional<String> token = fdl.variable("FDL_TOKEN");
    ServeOptions options =
        new ServeOptions(host, port, token, Optional.ofNullable(base), terminal()::note);
    RepoOptions quiet = fdl.options().withProgress(Progress.none());
    try (Store store = fdl.repositoryStore(location);
        LakeServer server = LakeServer.start(store, quiet, options)) {
      if (!server.isLoopback() && token.isEmpty()) {
        terminal()
            .note(
                "Anyone who can reach this port can read the repository. Set FDL_TOKEN to ask for a token.");
      }
      print(new Result(server.url()), server.url());
      terminal().finish();
      server.join();
    }
  }
}
