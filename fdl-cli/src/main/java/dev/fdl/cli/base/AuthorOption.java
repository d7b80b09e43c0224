package dev.fdl.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Author;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Who makes a version. */
public final class AuthorOption {
  @Option(
      names = "--author",
      paramLabel = "NAME",
      description = "'Name' or 'Name <email>'. Default: FDL_AUTHOR, Git's name, or the login.")
  Optional<String> author = Optional.empty();

  public Author resolve(Fdl fdl) {
    return Author.parse(
        author
            .or(() -> fdl.variable("FDL_AUTHOR"))
            .or(() -> Git.NAME)
            .orElseGet(() -> System.getProperty("user.name", "unknown")));
  }

  public boolean isGiven() {
    return author.isPresent();
  }

  /** This option as it was given, to add to a command in a hint. */
  public String typed() {
    return Hints.option("--author", author);
  }

  /** Asks Git once, since a worker runs many commands. */
  private static final class Git {
    static final Optional<String> NAME = gitName();
  }

  private static Optional<String> gitName() {
    try {
      Process git =
          new ProcessBuilder("git", "config", "user.name")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try (InputStream out = git.getInputStream()) {
        String name = new String(out.readNBytes(1000), UTF_8).strip();
        return name.isEmpty() ? Optional.empty() : Optional.of(name);
      }
    } catch (IOException noGit) {
      return Optional.empty();
    }
  }
}
