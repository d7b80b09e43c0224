package dev.fdl.cli.upkeep;

import dev.fdl.CloneOptions;
import dev.fdl.Copied;
import dev.fdl.MirrorResult;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.cli.base.Subcommand;
import dev.fdl.cli.output.CopyLines;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Copies a whole repository. */
public abstract class MirrorCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FROM", description = "The repository to copy.")
  String from;

  @Command(
      name = "mirror",
      description = "Copy a repository to another place, sending only what is missing.",
      footer = {
        "  fdl mirror towns s3://my-bucket/towns/",
        "  fdl mirror https://example.org/towns/ towns"
      })
  public static final class Mirror extends MirrorCommand {
    @Parameters(
        index = "1",
        paramLabel = "TO",
        description = "A new or empty place, or an earlier mirror.")
    String to;

    @Override
    public void run() throws IOException {
      copy(to, Repo::mirror);
    }
  }

  @Command(
      name = "clone",
      description = "Copy a repository to work in, and remember it as the origin to sync with.",
      footer = {
        "  fdl clone s3://my-bucket/towns/ towns",
        "  fdl clone https://example.org/towns/ towns --depth 1"
      })
  public static final class Clone extends MirrorCommand {
    @Parameters(index = "1", paramLabel = "TO", description = "A new or empty place.")
    String to;

    @Option(
        names = "--depth",
        paramLabel = "N",
        description = "Take the rows of only the last N versions of each branch, and of the tags.")
    Optional<Integer> depth = Optional.empty();

    @Option(
        names = "--pin",
        paramLabel = "PIN",
        description =
            "Refuse unless it has the version with this pin, which may follow a name: v3@PIN.")
    Optional<String> pin = Optional.empty();

    @Override
    public void run() throws IOException {
      if (depth.orElse(1) < 1) {
        throw misuse("--depth must be 1 or more. 1 takes just the tips.");
      }
      CloneOptions options =
          CloneOptions.defaults().withDepth(depth).withPin(pin.map(Revision::of));
      copy(to, (source, target) -> source.cloneTo(target, options));
    }
  }

  final void copy(String to, BiFunction<Repo, Store, MirrorResult> how) throws IOException {
    try (Store target = fdl.store(to);
        Repo source = fdl.open(from)) {
      report(how.apply(source, target), target.location());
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
          "Copied "
              + CopyLines.of(new Copied(done.versions(), done.files(), done.bytes()))
              + " to "
              + location);
    }
    done.updated()
        .forEach(
            ref ->
                text.add(
                    "The "
                        + CopyLines.name(ref.path())
                        + " is now at "
                        + ref.version().abbreviated()));
    print(result, text.toString());
    done.warnings().forEach(this::note);
    for (Ref ref : done.onlyInTarget()) {
      note("The " + CopyLines.name(ref.path()) + " is not in the source, and was left as it is.");
    }
  }
}
