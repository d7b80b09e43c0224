package dev.fdl.cli;

import dev.fdl.Revision;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** {@code --with}, which attaches more versions beside the lake. */
final class WithOption {
  private static final Set<String> TAKEN = Set.of("lake", "main", "memory", "system", "temp");

  @Option(
      names = "--with",
      paramLabel = "NAME=REV",
      description = "Also attach this version, read-only, as the database NAME. Repeatable.")
  List<String> given = new ArrayList<>();

  /** By database name. */
  Map<String, Revision> revisions(Subcommand command) {
    Map<String, Revision> revisions = new LinkedHashMap<>();
    Set<String> taken = new HashSet<>(TAKEN);
    for (String pair : given) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
        throw command.misuse("--with takes a name and a version, as in --with old=v3.");
      }
      String name = parts[0].strip();
      if (!taken.add(name.toLowerCase(Locale.ROOT))) {
        throw command.misuse(
            "--with: the database name "
                + Text.quote(name)
                + " is taken. Choose another, as in --with old=v3.");
      }
      revisions.put(name, Revision.of(parts[1]));
    }
    return revisions;
  }
}
