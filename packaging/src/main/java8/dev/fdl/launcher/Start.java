package dev.fdl.launcher;

import dev.fdl.cli.Main;
import dev.fdl.packaging.Startup;

/** The first class to run. It is compiled for Java 8, so that an old Java can say that it is. */
public final class Start {
  private static final int OLDEST_JAVA = 17;

  private Start() {}

  public static void main(String[] arguments) {
    String version = System.getProperty("java.specification.version");
    if (version.startsWith("1.") || Integer.parseInt(version) < OLDEST_JAVA) {
      System.err.printf(
          "fdl: the Java in %s is version %s, and fdl needs %d or later.%n"
              + "Install a newer Java and set JAVA_HOME to it, or use fdl's -jre archive.%n",
          System.getProperty("java.home"), version, OLDEST_JAVA);
      System.exit(1);
    }
    Startup.prepare();
    Main.main(arguments);
  }
}
