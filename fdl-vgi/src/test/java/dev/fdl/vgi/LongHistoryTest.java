package dev.fdl.vgi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.json.Json;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which versions get a companion, when there are many and some are gone. */
@NeedsVgi
class LongHistoryTest {
  private static final String NUMBERS =
      "SELECT substr(database_name, 8)::INT AS n FROM duckdb_databases() WHERE database_name LIKE 'towns_v%' ORDER BY n";

  @Test
  void refsAndTheNewestAreOfferedAndWhatIsGoneIsPassedOver(@TempDir Path folder)
      throws IOException {
    try (TestLake lake = TestLake.in(folder);
        LocalWorker worker = LocalWorker.reading(lake);
        Duck duck = Analyst.start()) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
      lake.repo().createRef(Ref.Kind.TAG, "start", Revision.head());
      lake.sql("INSERT INTO t VALUES (2)").commit("Two");
      for (int seq = 3; seq <= 23; seq++) {
        repeatTip(lake, seq);
      }
      assertThat(offered(duck, worker)).hasSize(21).startsWith(1, 4, 5).endsWith(23);
      assertThat(offered(duck, worker, "versions 2")).containsExactly(1, 22, 23);
      assertThat(offered(duck, worker, "versions 'all'")).hasSize(23);
      assertThatThrownBy(() -> offered(duck, worker, "versions -1"))
          .hasMessageContaining("not a number of versions");

      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of("v22"))));
      Files.delete(fileOf(lake, "v21", "ducklake.duckdb"));
      Path garbled = fileOf(lake, "v20", "ducklake.duckdb");
      Files.write(TestLake.writable(garbled), new byte[(int) Files.size(garbled)]);
      Files.writeString(fileOf(lake, "v18", "version.json"), "{");
      Files.writeString(lake.root().resolve("refs/tags/start"), "nonsense");
      assertThat(offered(duck, worker)).containsExactly(19, 23);
      assertThat(duck.one("SELECT sum(n) FROM towns.t")).isEqualTo("3");
      assertThat(duck.rows("SELECT alias, expired FROM towns.fdl.versions WHERE seq > 20"))
          .hasToString("[[towns_v23, false], [null, true], [null, false]]");
      assertThatThrownBy(() -> duck.run("FROM towns.t AT (VERSION => 22)"))
          .hasMessageContaining("has expired");
      assertThatThrownBy(() -> duck.run("FROM towns.t AT (VERSION => 20)"))
          .hasMessageContaining("is damaged");
      assertThatThrownBy(() -> offered(duck, worker, "data_version_spec 'v22'"))
          .hasMessageContaining("has expired");
      assertThatThrownBy(() -> offered(duck, worker, "data_version_spec 'v21'"))
          .hasMessageContaining("ducklake.duckdb");
    }
  }

  private static List<Integer> offered(Duck duck, LocalWorker worker, String... options) {
    duck.run("DETACH DATABASE IF EXISTS towns", Analyst.attachment(worker.location(), options));
    return Analyst.column(duck, NUMBERS).stream().map(Integer::valueOf).toList();
  }

  private static Path fileOf(TestLake lake, String revision, String name) {
    return lake.root()
        .resolve("versions/" + lake.repo().resolve(Revision.of(revision)).id() + "/" + name);
  }

  /** Adds a version with the tip's catalog, in far less time than a commit takes. */
  private static void repeatTip(TestLake lake, long seq) throws IOException {
    Version tip = lake.repo().resolve(Revision.head());
    String id = "7fffffff-0000-7000-8000-%012d".formatted(seq);
    Path copy = Files.createDirectory(lake.root().resolve("versions/" + id));
    Files.copy(fileOf(lake, "HEAD", "ducklake.duckdb"), copy.resolve("ducklake.duckdb"));
    Map<String, Object> record = Json.parse(tip.toJson().getBytes(UTF_8), "the tip").members();
    record.putAll(Map.of("id", id, "seq", seq, "parents", List.of(tip.id().text())));
    record.remove("manifest");
    Files.write(copy.resolve("version.json"), Json.bytes(record));
    Files.writeString(lake.root().resolve("refs/heads/main"), id + "\n");
  }
}
