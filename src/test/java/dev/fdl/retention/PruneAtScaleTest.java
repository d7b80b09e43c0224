package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestEngines;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Prunes half a million files in a small heap. It takes minutes, so it runs only when asked. */
@EnabledIfSystemProperty(named = "fdl.scale", matches = "true")
class PruneAtScaleTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"5, 100000", "1000, 100"})
  void pruneFitsIn512Megabytes(int versions, int filesEach) throws Exception {
    try (TestLake lake = TestLake.in(folder)) {
      Version tip = lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("Add t");
      Path model = Path.of(lake.repo().url(tip));
      Storage repo = Storage.open(Stores.open(lake.root().toString()), TestLake.options());
      VersionRecord parent = (VersionRecord) tip;
      for (int i = 0; i < versions; i++) {
        parent = fabricate(repo, model, parent, filesEach);
      }
      Files.writeString(lake.root().resolve("refs/heads/main"), parent.id() + "\n");
      String size = versions + " versions of " + filesEach + " files";

      assertThat(prune(size).stdout()).isEqualTo("Nothing to prune\n");
      Cli.Result pruned = prune(size, "--keep", "1", "--yes");
      assertThat(pruned.stdout())
          .contains("Deleted " + Text.count((versions - 1L) * filesEach + 1, "data file"));
      assertThat(pruned.stderr()).contains("Deleting files: ");
      assertThat(lake.repo().verify(VerifyOptions.defaults()).damage()).isEmpty();
    }
  }

  private Cli.Result prune(String size, String... options) {
    List<String> arguments = new ArrayList<>(List.of("prune", "repo", "--grace", "0s"));
    arguments.addAll(List.of(options));
    long start = System.nanoTime();
    Cli.Result result =
        Cli.in(folder)
            .withEnv("FDL_JAVA_OPTS", "-Xmx512m -Dfdl.stderr.terminal=true")
            .withTimeout(Duration.ofMinutes(15))
            .run(arguments.toArray(String[]::new))
            .ok();
    System.out.printf("%s, %s: %.1f s%n", size, arguments, (System.nanoTime() - start) / 1e9);
    return result;
  }

  /** A real catalog and manifest that name empty files of their own, far faster than a commit. */
  private static VersionRecord fabricate(Storage repo, Path model, VersionRecord parent, int files)
      throws Exception {
    Path root = Path.of(repo.store().location());
    VersionId id = repo.ids().after(List.of(parent));
    Path version = Files.createDirectory(root.resolve(Layout.VERSIONS + id));
    Map<Key, String> hashes = new HashMap<>();
    String empty = Digest.of(new byte[0]).sha256();
    try (Catalogs catalogs = TestEngines.catalogs()) {
      Catalog catalog = catalogs.copy(model, version.resolve(Layout.CATALOG));
      catalog.execute(
          """
          INSERT INTO ducklake_data_file
          SELECT f.* REPLACE (i AS data_file_id, 'ducklake-' || uuidv7() || '.parquet' AS path,
            0 AS file_size_bytes)
          FROM ducklake_data_file f, range(1, ? + 1) r(i)""",
          files);
      catalog.execute("DELETE FROM ducklake_data_file WHERE file_size_bytes > 0");
      for (Key key : LakeFiles.sizes(catalog, "data/").keySet()) {
        Files.createFile(root.resolve(key.path()));
        hashes.put(key, empty);
      }
      catalog.finish();
    }
    Digest catalog = Digest.of(version.resolve(Layout.CATALOG));
    hashes.put(Layout.inVersion(id, Layout.CATALOG), catalog.sha256());
    Path manifest = Files.write(version.resolve(Layout.MANIFEST), new Manifest(hashes).toBytes());
    VersionRecord record =
        Draft.copyOf(parent, List.of(parent)).toRecord(id, catalog, Digest.of(manifest));
    Files.write(version.resolve(Layout.RECORD), record.toBytes());
    return record;
  }
}
