package dev.fdl.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.VersionId;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a manifest again from its catalog. A data file keeps the hash that any manifest still has
 * for it, so that verify still notices if that file is damaged too.
 */
final class ManifestRepair {
  static final Digest NOTHING = Digest.of(new byte[0]);

  /** What a version's record must say of its two files. */
  record Parts(Digest catalog, Digest manifest) {}

  private final Storage repo;
  private final Edits edits;
  private final Collection<VersionRecord> records;
  private @Nullable Map<String, String> soundHashes;

  ManifestRepair(Storage repo, Edits edits, Collection<VersionRecord> records) {
    this.repo = repo;
    this.edits = edits;
    this.records = records;
  }

  /** Mends a version's manifest. Empty if the catalog is damaged, which nothing can mend. */
  Optional<Parts> mend(VersionId id, Optional<VersionRecord> record) throws IOException {
    Key catalogKey = Layout.inVersion(id, Layout.CATALOG);
    SeenFile seen = edits.look(Layout.inVersion(id, Layout.MANIFEST));
    Map<String, String> remains = new HashMap<>();
    new String(seen.bytes(), UTF_8)
        .lines()
        .filter(line -> line.length() > 66 && Digest.isSha256(line.substring(0, 64)))
        .forEach(line -> remains.put(line.substring(66), line.substring(0, 64)));
    Optional<Digest> catalog = repo.digest(catalogKey);
    Optional<Set<Key>> files =
        catalog.isPresent() && mayBeSound(catalog.get(), record, remains.get(catalogKey.path()))
            ? filesOf(catalogKey)
            : Optional.empty();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    Map<Key, String> actual = new HashMap<>(Map.of(catalogKey, catalog.orElseThrow().sha256()));
    Map<Key, String> hashes = new HashMap<>(actual);
    int unchecked = 0;
    for (Key file : files.get()) {
      String now = repo.digest(file).orElse(NOTHING).sha256();
      String known = soundHashes().getOrDefault(file.path(), remains.get(file.path()));
      actual.put(file, now);
      hashes.put(file, known == null || resembles(known, now) ? now : known);
      unchecked += known == null && !now.equals(NOTHING.sha256()) ? 1 : 0;
    }
    Optional<Digest> recorded =
        record.flatMap(VersionRecord::manifest).map(VersionRecord.Part::digest);
    byte[] text = new Manifest(actual).toBytes();
    if (!recorded.equals(Optional.of(Digest.of(text)))) {
      text = new Manifest(hashes).toBytes();
    }
    Digest manifest = Digest.of(text);
    if (!manifest.equals(Digest.of(seen.bytes()))) {
      edits.replace(
          seen,
          Body.of(text),
          "Write it again from the catalog and the data files"
              + (unchecked == 0 || recorded.equals(Optional.of(manifest))
                  ? ""
                  : ". No hash is left by which to check " + Text.count(unchecked, "file")));
    }
    return Optional.of(new Parts(catalog.get(), manifest));
  }

  /** Whether the catalog matches its hash in the record or in the manifest, or neither has one. */
  private static boolean mayBeSound(
      Digest catalog, Optional<VersionRecord> record, @Nullable String inManifest) {
    Optional<String> inRecord = record.map(known -> known.catalog().digest().sha256());
    return (inRecord.isEmpty() && inManifest == null)
        || inRecord.filter(hash -> resembles(hash, catalog.sha256())).isPresent()
        || (inManifest != null && resembles(inManifest, catalog.sha256()));
  }

  /**
   * Whether a stored hash is this one, allowing for damage to its text. The hash of other contents
   * would differ in most digits.
   */
  private static boolean resembles(String written, String hash) {
    return differences(written, hash) < 32;
  }

  /** The number of places in which two texts of one length differ. */
  static long differences(String one, String other) {
    return IntStream.range(0, one.length()).filter(i -> one.charAt(i) != other.charAt(i)).count();
  }

  /**
   * The files that a catalog names, or empty if it is damaged. It reads every value, so that DuckDB
   * checks the checksum of each block.
   */
  private Optional<Set<Key>> filesOf(Key key) throws IOException {
    try (Scratch scratch = Scratch.create();
        InputStream in = repo.store().open(key).orElseGet(InputStream::nullInputStream);
        Catalogs catalogs = repo.catalogs()) {
      Files.copy(in, scratch.resolve(Layout.CATALOG));
      Catalog catalog = catalogs.read(scratch.resolve(Layout.CATALOG));
      for (CatalogTable table : CatalogTable.values()) {
        catalog.number("SELECT max(hash(t) % 2) FROM " + table.sqlName() + " AS t");
      }
      return Optional.of(LakeFiles.sizes(catalog, repo.config().dataDir()).keySet());
    } catch (SQLException | DamageException unreadable) {
      return Optional.empty();
    }
  }

  /** The hash of each file in the manifests that match their records, by its path. */
  private Map<String, String> soundHashes() throws IOException {
    if (soundHashes == null) {
      Map<String, String> hashes = new HashMap<>();
      for (VersionRecord record : records) {
        try {
          Manifest manifest = repo.versions().manifest(record).orElse(new Manifest(Map.of()));
          manifest
              .keys()
              .forEach(key -> hashes.computeIfAbsent(key.path(), path -> manifest.hashOf(key)));
        } catch (DamageException | ExpiredException tellsNothing) {
          // Another manifest may have its files.
        }
      }
      soundHashes = hashes;
    }
    return soundHashes;
  }
}
