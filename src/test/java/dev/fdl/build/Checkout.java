package dev.fdl.build;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;

/** What a test needs to build fdl as a user would, away from this checkout. */
final class Checkout {
  private static final Set<String> NOT_SOURCE =
      Set.of(".git", ".cache", "target", "out", "node_modules");

  private Checkout() {}

  /** Clones a Git URL that holds the files as they are now, committed or not. */
  static void cloneTo(Path clone, Path origin) throws IOException {
    copySources(Project.root(), origin);
    Cli git = Cli.in(origin).withProgram(Path.of("git")).withEnv("GIT_CONFIG_GLOBAL", "/dev/null");
    git.run("init", "-q").ok();
    git.run("add", ".").ok();
    git.run("-c", "user.name=tester", "-c", "user.email=", "commit", "-qm", "Sources").ok();
    git.run("clone", "-q", origin.toUri().toString(), clone.toString()).ok();
  }

  static void copySources(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    for (Path child : children(from)) {
      String name = child.getFileName().toString();
      if (NOT_SOURCE.contains(name)) {
        continue;
      }
      if (Files.isDirectory(child)) {
        copySources(child, to.resolve(name));
      } else {
        Files.copy(child, to.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }

  /**
   * Makes a local Maven repository that has its own dev/fdl, and links to the user's for the rest.
   */
  static void linkMavenRepository(Path repository) throws IOException {
    Path shared = Path.of(System.getProperty("localRepository"));
    linkAllBut("dev", shared, repository);
    linkAllBut("fdl", shared.resolve("dev"), repository.resolve("dev"));
  }

  private static void linkAllBut(String own, Path from, Path to) throws IOException {
    Files.createDirectories(to.resolve(own));
    for (Path child : Files.isDirectory(from) ? children(from) : List.<Path>of()) {
      if (!child.endsWith(own)) {
        Files.createSymbolicLink(to.resolve(child.getFileName()), child);
      }
    }
  }

  static List<Path> children(Path folder) throws IOException {
    try (var files = Files.list(folder)) {
      return files.toList();
    }
  }
}
