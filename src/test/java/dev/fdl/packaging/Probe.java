package dev.fdl.packaging;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;

/** Takes the place of the main class, to show what the launcher gives it. */
final class Probe {
  private Probe() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "echo" -> System.out.print(List.of(arguments));
      case "read" -> System.out.print(Files.readString(Path.of(arguments[1])));
      case "property" -> System.out.print(System.getProperty(arguments[1]));
      case "pid" -> System.out.print(ProcessHandle.current().pid());
      case "on-java" -> {
        System.setProperty("java.specification.version", arguments[1]);
        Class.forName("dev.fdl.launcher.Start")
            .getMethod("main", String[].class)
            .invoke(null, (Object) new String[] {"--version"});
      }
      case "connect" -> {
        try (var connection = DriverManager.getConnection(arguments[1])) {
          System.out.print(connection.getMetaData().getDatabaseProductName());
        }
      }
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }
}
