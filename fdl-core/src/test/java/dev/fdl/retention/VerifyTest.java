package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.VerifyResult.Finding;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.Digest;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.StoreException;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test damages its own copy of three versions, which add the tables a, b and c in turn. */
class VerifyTest {
  private static final VerifyOptions QUICK = VerifyOptions.defaults();
  private static final VerifyOptions DEEP = QUICK.withDeep(true);

  @TempDir static Path original;
  private static VersionId v1;
  private static VersionId v2;
  private static VersionId v3;
  private static List<String> data;

  @TempDir Path root;
  private FaultyStore store;
  private Repo repo;

  @BeforeAll
  static void publish() {
    try (TestLake lake = TestLake.in(original)) {
      v1 = lake.sql("CREATE TABLE a AS SELECT 1 AS n").commit("a").id();
      v2 = lake.sql("CREATE TABLE b AS SELECT 2 AS n").commit("b").id();
      v3 = lake.sql("CREATE TABLE c AS SELECT 3 AS n").commit("c").id();
      data = lake.dataFiles().stream().map(f -> lake.root().relativize(f).toString()).toList();
    }
  }

  @BeforeEach
  void copy() throws IOException {
    Path source = original.resolve("repo");
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, root.resolve(source.relativize(file)));
      }
    }
    store = new FaultyStore(TestLake.store(root));
    repo = Repo.open(store);
  }

  @Test
  void itListsOnceOrHashesEachFileOnce() {
    assertThat(repo.verify(QUICK).damage()).isEmpty();
    assertThat(
            store.calls().stream().map(FaultyStore.Call::path).filter(p -> p.startsWith("data/")))
        .containsExactly("data/");
    store.resetCalls();
    assertThat(repo.verify(DEEP).files()).isEqualTo(3);
    assertThat(
            store.calls().stream().map(FaultyStore.Call::path).filter(p -> p.startsWith("data/")))
        // The second read is of a file's footer, for its statistics.
        .containsExactlyInAnyOrderElementsOf(Stream.concat(data.stream(), data.stream()).toList());
  }

  @Test
  void aManifestMustAgreeWithItsCatalog() throws IOException {
    Path manifest = root.resolve(in(v3, "manifest.sha256"));
    Files.writeString(manifest, Files.readString(manifest).replaceAll(".*data/main/c/.*\n", ""));
    Digest digest = Digest.of(manifest);
    editRecord(
        v3,
        "manifest",
        Map.of("path", "manifest.sha256", "bytes", digest.bytes(), "sha256", digest.sha256()));
    assertThat(repo.verify(QUICK).damage())
        .extracting(Finding::problem)
        .containsExactly("disagrees with its catalog: it lacks " + data.get(2));
  }

  @Test
  void aVersionWithoutAManifestIsCheckedAndKeptByItsCatalog() throws IOException {
    editRecord(v3, "manifest", Json.Null.NULL);
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO);
    assertThat(repo.prune(repo.planPrune(tips)).files()).isZero();
    Files.delete(root.resolve(data.get(0)));
    assertThat(repo.verify(DEEP).damage())
        .containsExactly(new Finding(data.get(0), "is missing", List.of(v3)));
  }

  @Test
  void aRecordThatIsNotUtf8IsDamage() throws IOException {
    editRecord(v2, "message", "café");
    Path record = root.resolve(in(v2, "version.json"));
    Files.writeString(record, Files.readString(record), StandardCharsets.ISO_8859_1);
    assertThat(repo.verify(QUICK).damage())
        .extracting(Finding::path, Finding::problem)
        .containsExactly(tuple(in(v2, "version.json"), "cannot be read: it is not valid UTF-8"));
  }

  @Test
  void itFindsACycleThroughASecondParent() throws IOException {
    editRecord(v2, "parents", List.of(v1, v3));
    assertThat(repo.verify(QUICK).damage())
        .extracting(Finding::path, finding -> finding.problem().replaceFirst(":.*", ""))
        .containsExactly(
            tuple(in(v2, "version.json"), "has been edited"),
            tuple(in(v2, "version.json"), "is its own ancestor"),
            tuple(in(v3, "version.json"), "is its own ancestor"));
  }

  @Test
  void itFindsAMissingParentAndARefOnAnExpiredVersion() throws IOException {
    Files.delete(root.resolve(in(v1, "version.json")));
    Files.writeString(root.resolve(in(v3, "expired.json")), "{}");
    Files.delete(root.resolve(data.get(2)));
    assertThat(repo.verify(QUICK).damage())
        .containsExactly(
            new Finding("refs/heads/main", "names a version that has expired", List.of(v3)),
            new Finding(in(v1, "version.json"), "is missing", List.of(v1, v2)));
  }

  @Test
  void aFaultThatNoRefReachesIsOnlyAWarning() throws IOException {
    Files.writeString(root.resolve("refs/heads/main"), v2.text());
    Files.delete(root.resolve(data.get(2)));
    VerifyResult result = repo.verify(QUICK);
    assertThat(result.damage()).isEmpty();
    assertThat(result.warnings())
        .containsExactly(
            new Finding(data.get(2), "is missing", List.of(v3)),
            new Finding(
                "refs.json",
                "is out of date for refs/heads/main. A prune or a repair rebuilds it",
                List.of()));
  }

  @Test
  void aVersionThatExpiresDuringTheCheckIsNoDamage() {
    store.before(
        call -> {
          if (call.path().equals(in(v1, "ducklake.duckdb"))) {
            try (Repo rival = Repo.open(TestLake.store(root))) {
              rival.expire(rival.planExpire(List.of(Revision.of(v1))));
            }
          }
        });
    assertThat(repo.verify(QUICK).damage()).isEmpty();
    assertThat(root.resolve(in(v1, "ducklake.duckdb"))).doesNotExist();
  }

  @Test
  void aReaderWhoMayNotListCanVerify() throws IOException {
    repo.expire(repo.planExpire(List.of(Revision.of(v1))));
    store.before(
        call -> {
          if (call.op() == FaultyStore.Op.LIST || !Files.exists(root.resolve(call.path()))) {
            throw new StoreException.Denied("403", "Ask for access.", null);
          }
        });
    assertThat(repo.verify(QUICK).damage()).isEmpty();
    Files.delete(root.resolve(data.get(0)));
    assertThat(repo.verify(QUICK).damage())
        .containsExactly(
            new Finding(data.get(0), "is missing, or access to it is denied", List.of(v2, v3)));
  }

  private static String in(VersionId version, String name) {
    return "versions/" + version + "/" + name;
  }

  private void editRecord(VersionId version, String member, Object value) throws IOException {
    Path file = root.resolve(in(version, "version.json"));
    Map<String, Object> record = Json.parse(Files.readAllBytes(file), "record").members();
    record.put(member, value);
    Files.write(file, Json.bytes(record));
  }
}
