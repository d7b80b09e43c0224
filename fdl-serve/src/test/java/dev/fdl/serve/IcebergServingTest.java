package dev.fdl.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The routes of Iceberg's catalog. The tests in Python and Spark read rows through them. */
class IcebergServingTest {
  private static final String TOKEN = "Authorization: Bearer hunter2";

  @TempDir Path folder;

  private static String metadataOf(JsonObject table) {
    return table.get("metadata-location", String.class).substring("s3://".length());
  }

  @Test
  void eachRevisionHasACatalogUntilItExpires() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root())) {
      Version first =
          lake.sql("CREATE TABLE \"a b\" AS SELECT 1::UBIGINT AS n", "CREATE VIEW v AS SELECT 1")
              .commit("Load");
      lake.sql("ALTER TABLE \"a b\" RENAME TO c", "UPDATE c SET n = 2").commit("Rename");
      lake.repo().createRef(Ref.Kind.TAG, "release/v1", Revision.head());
      assertThat(served.get("iceberg/release/v1/v1/namespaces/main/tables").body())
          .contains("\"c\"")
          .doesNotContain("a b");
      assertThat(served.get("iceberg/main/v1/namespaces?parent=main").body())
          .doesNotContain("main");
      Map.of(
              "none/v1/config",
              "404 NoSuchWarehouse",
              "main/v1/namespaces/x/tables",
              "404 NoSuchNamespace",
              "main/v1/namespaces/main/tables/a%20b",
              "404 NoSuchTable",
              "main/v1/namespaces/main/tables/v",
              "400 it is a view")
          .forEach(
              (path, expected) -> {
                Served.Answer answer = served.get("iceberg/" + path);
                assertThat(answer.status() + " " + answer.body())
                    .as(path)
                    .contains(expected.split(" ", 2));
              });
      assertThat(served.ask("DELETE", "iceberg/main/v1/namespaces/main/tables/c").status())
          .isEqualTo(405);
      assertThat(served.page("index.html").select("#iceberg").text())
          .contains("Spark", "load_table((\"main\", \"c\"))");

      String old = "iceberg/" + first.id() + "/v1/namespaces/main/tables/a+b";
      String metadata = metadataOf(Json.parse(served.get(old).body(), old));
      assertThat(served.get(metadata, "Range: bytes=0-0").body()).isEqualTo("{");
      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(first.id()))));
      assertThat(served.get(old).status()).isEqualTo(410);
      assertThat(served.get(metadata).status()).isEqualTo(404);
      assertThat(lake.root().resolve("iceberg")).doesNotExist();
      assertThat(served.problems).isEmpty();
    }
  }

  @Test
  void theCatalogNeedsTheTokenAndGivesOneThatOpensOnlyFiles() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(Stores.open(lake.root().toString()), "hunter2", null)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("Load");
      String load = "iceberg/main/v1/namespaces/main/tables/t";
      String body = served.get(load, TOKEN).body();
      assertThat(body).doesNotContain("hunter2", folder.toString());
      JsonObject table = Json.parse(body, load);
      String forFiles =
          "X-Amz-Security-Token: "
              + table.get("config", JsonObject.class).get("s3.session-token", String.class);

      for (String file :
          List.of(metadataOf(table), lake.root().relativize(lake.dataFiles().get(0)).toString())) {
        assertThat(served.get(file).status()).isEqualTo(401);
        assertThat(served.get(file, forFiles + "0").status()).isEqualTo(401);
        assertThat(served.get(file, forFiles).status()).isEqualTo(200);
      }
      for (String other :
          List.of(
              load,
              "iceberg/files/v1/config",
              "refs.json",
              "index.html",
              "data/../refs.json",
              "data/%2E%2E/refs.json")) {
        assertThat(served.get(other, forFiles).status()).as(other).isIn(400, 401, 404);
      }
    }
  }
}
