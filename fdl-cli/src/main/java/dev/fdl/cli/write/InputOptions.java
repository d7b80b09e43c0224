package dev.fdl.cli.write;

import dev.fdl.Input;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.cli.base.Subcommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The other repositories that a job reads. Closing this closes them. */
final class InputOptions implements AutoCloseable {
  @Option(
      names = "--input",
      paramLabel = "NAME=REPO[@REV]",
      description =
          "Attach another repository read-only as NAME, and record its version. May be repeated.")
  List<String> typed = new ArrayList<>();

  @Option(
      names = "--if-inputs-changed",
      description =
          "Skip the job if its last run, with this message and --meta, read the same versions.")
  boolean ifChanged;

  private final List<Repo> opened = new ArrayList<>();

  List<Input.Attached> open(Subcommand command) {
    List<Input.Attached> inputs = new ArrayList<>();
    for (String input : typed) {
      String[] parts = input.split("=", 2);
      if (parts.length < 2 || parts[1].isEmpty()) {
        throw command.misuse("Write --input as NAME=REPO or NAME=REPO@REV.");
      }
      int at = startOfRevision(parts[1]);
      Repo repo = command.fdl.open(at < 0 ? parts[1] : parts[1].substring(0, at));
      opened.add(repo);
      // The revision keeps its own "@" if it is only a pin.
      String revision =
          at < 0
              ? "HEAD"
              : parts[1].substring(
                  at + (parts[1].substring(at).matches("@\\p{XDigit}{64}") ? 0 : 1));
      inputs.add(repo.input(parts[0], Revision.of(revision)));
    }
    return inputs;
  }

  /**
   * A folder's own name may have an "@". One before a URL's path is a password, which opening it
   * refuses.
   */
  private static int startOfRevision(String place) {
    if (place.contains("://")) {
      int path = place.indexOf('/', place.indexOf("://") + 3);
      return path < 0 ? -1 : place.indexOf('@', path);
    }
    int at = Files.isDirectory(Path.of(place)) ? -1 : place.indexOf('@');
    while (at >= 0 && !Files.exists(Path.of(place.substring(0, at), "fdl.json"))) {
      at = place.indexOf('@', at + 1);
    }
    return at;
  }

  @Override
  public void close() {
    opened.forEach(Repo::close);
  }
}
