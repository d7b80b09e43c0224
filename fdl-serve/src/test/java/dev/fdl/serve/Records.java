package dev.fdl.serve;

import dev.fdl.Repo;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** A repository of records alone, as another tool would write them, with no catalogs. */
final class Records {
  final Path root;

  Records(Path root) {
    this.root = root;
    Repo.init(Stores.open(root.toString())).close();
  }

  static VersionId id(int number) {
    return new VersionId("019a3c4e-7b21-7f3a-9c55-%012x".formatted(number));
  }

  /** Writes the record of version {@code number}. A negative count of rows leaves out its size. */
  void add(int number, long rows, int... parents) throws IOException {
    Map<String, Object> record =
        new TreeMap<>(
            Map.of(
                "fdl",
                "0.1",
                "id",
                id(number).text(),
                "seq",
                number,
                "parents",
                Arrays.stream(parents).mapToObj(parent -> id(parent).text()).toList(),
                "created_at",
                "2026-12-01T09:00:00Z",
                "author",
                Map.of("name", "tester"),
                "message",
                "Load " + number,
                "catalog",
                Map.of("path", "lake.db", "bytes", 1, "sha256", "0".repeat(64))));
    if (rows >= 0) {
      record.put("size", Map.of("rows", rows, "files", 1, "bytes", 1000));
    }
    put("versions/" + id(number) + "/version.json", Json.text(record));
  }

  void branch(String name, int number) throws IOException {
    put("refs/heads/" + name, id(number) + "\n");
  }

  void put(String key, String text) throws IOException {
    Files.createDirectories(root.resolve(key).getParent());
    Files.writeString(root.resolve(key), text);
  }
}
