package dev.fdl.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.Author;
import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.repair.ManifestRepair.Parts;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Ids;
import dev.fdl.internal.storage.OnDamage;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes again the manifests and records that are lost or wrong, so that history can be walked and
 * no sound catalog is given up.
 */
final class RecordRepair {
  private static final Pattern PARENTS = Pattern.compile("\"parents\"\\s*:\\s*\\[([^\\]]*)\\]");

  /**
   * A record that is unreadable because its format is newer is not damaged, and stops the repair.
   */
  private static final OnDamage SKIP_DAMAGED =
      (file, problem) -> {
        if (!(problem instanceof DamageException)) {
          throw problem;
        }
      };

  /** What a record that was written again says of itself. */
  private record Note(boolean repaired) {}

  private record Words(Optional<String> message, Optional<Author> author) {}

  private final Storage repo;
  private final Edits edits;
  private final Versions.Listing listing;
  private final NavigableMap<VersionId, VersionRecord> records = new TreeMap<>();
  private final ManifestRepair manifests;
  private final Set<VersionId> named = new HashSet<>();

  RecordRepair(Storage repo, Edits edits) throws IOException {
    this.repo = repo;
    this.edits = edits;
    this.listing = repo.versions().list();
    this.manifests = new ManifestRepair(repo, edits, records.values());
  }

  void run() throws IOException {
    Ancestry ancestry = new Ancestry(repo.versions());
    for (VersionId id : new TreeSet<>(listing.recorded()).descendingSet()) {
      ancestry.find(id, SKIP_DAMAGED).ifPresent(record -> records.put(id, record));
    }
    records.values().forEach(record -> named.addAll(record.parents()));
    Stream.concat(
            repo.refs().listSound().stream().map(Ref::version),
            new RefIndex(repo).entries().values().stream())
        .filter(listing.folders()::containsKey)
        .forEach(named::add);
    // A folder with no record that nothing names is an upload that is not finished.
    NavigableSet<VersionId> all = new TreeSet<>(listing.recorded());
    named.stream().filter(id -> existing(id).map(id::equals).orElse(true)).forEach(all::add);
    for (VersionId id : all) {
      mend(id);
    }
  }

  /** The version itself or, if there is none, the one whose id differs in a single digit. */
  private Optional<VersionId> existing(VersionId id) {
    return listing.folders().containsKey(id)
        ? Optional.of(id)
        : listing.folders().keySet().stream()
            .filter(other -> ManifestRepair.differences(id.text(), other.text()) == 1)
            .findFirst();
  }

  private void mend(VersionId id) throws IOException {
    VersionRecord record = records.get(id);
    if (record != null && record.isPythonLayout()) {
      return;
    }
    Optional<Parts> parts =
        listing.expired().contains(id) || (record != null && matches(record))
            ? Optional.empty()
            : manifests.mend(id, Optional.ofNullable(record));
    if (record == null || !fitsItsParents(record)) {
      rewrite(id, Optional.ofNullable(record), parts.isPresent() ? parts.get() : asTheyAre(id));
    } else if (parts.isPresent() && !matches(record)) {
      List<VersionRecord> parents =
          record.parents().stream().map(parent -> requireNonNull(records.get(parent))).toList();
      VersionRecord again =
          Draft.copyOf(record, parents).toRecord(id, parts.get().catalog(), parts.get().manifest());
      edits.replace(
          edits.look(Layout.inVersion(id, Layout.RECORD)),
          Body.of(again.toBytes()),
          "Give it the hashes of its catalog and manifest");
      records.put(id, again);
    }
  }

  /** The digests for a new record whose catalog and manifest are sound, or cannot be mended. */
  private Parts asTheyAre(VersionId id) {
    VersionRecord old = records.get(id);
    if (old != null) {
      return new Parts(
          old.catalog().digest(),
          old.manifest().map(VersionRecord.Part::digest).orElse(ManifestRepair.NOTHING));
    }
    return new Parts(ManifestRepair.NOTHING, ManifestRepair.NOTHING);
  }

  private boolean fitsItsParents(VersionRecord record) {
    List<VersionId> parents = record.parents();
    return parents.stream().allMatch(records::containsKey)
        && (record.isRepaired()
            || record.seq()
                == (parents.isEmpty() ? 1 : requireNonNull(records.get(parents.get(0))).seq() + 1));
  }

  private boolean matches(VersionRecord record) throws IOException {
    for (VersionRecord.Part part : record.parts()) {
      if (!repo.digest(part.key()).equals(Optional.of(part.digest()))) {
        return false;
      }
    }
    return true;
  }

  private void rewrite(VersionId id, Optional<VersionRecord> old, Parts parts) throws IOException {
    SeenFile seen = edits.look(Layout.inVersion(id, Layout.RECORD));
    Words words = wordsOf(seen);
    Instant made = old.map(Version::createdAt).orElse(Ids.timeOf(id));
    Author author = words.author().orElse(new Author("unknown", Optional.empty()));
    String message =
        words
            .message()
            .filter(text -> text.getBytes(UTF_8).length <= VersionRecord.MAX_MESSAGE_BYTES)
            .orElse("(The record of this version was lost)");
    Function<List<VersionRecord>, VersionRecord> build =
        parents ->
            new Draft(
                    parents,
                    made,
                    author,
                    message,
                    JsonObject.of(new Note(true)).with(Pins.of(parents)))
                .toRecord(id, parts.catalog(), parts.manifest());
    Optional<List<VersionRecord>> stated = statedParents(id, seen);
    List<VersionRecord> parents =
        stated.isPresent() ? stated.get() : likelyParent(build.apply(List.of())).stream().toList();
    VersionRecord record = build.apply(parents);
    String line =
        stated.isPresent()
            ? ""
            : parents.isEmpty()
                ? ", with no parent that could be found"
                : ", on its likely parent " + parents.get(0).id().abbreviated();
    edits.replace(seen, Body.of(record.toBytes()), "Write it again" + line);
    records.put(id, record);
  }

  private static Words wordsOf(SeenFile seen) {
    try {
      return Json.parse(seen.bytes(), "").asLenient(Words.class);
    } catch (Malformed e) {
      return new Words(Optional.empty(), Optional.empty());
    }
  }

  /** The parents that the damaged text still names, if all are older versions. */
  private Optional<List<VersionRecord>> statedParents(VersionId id, SeenFile seen) {
    Matcher list = PARENTS.matcher(new String(seen.bytes(), UTF_8));
    if (!list.find()) {
      return Optional.empty();
    }
    List<VersionRecord> parents = new ArrayList<>();
    for (String item :
        list.group(1).isBlank()
            ? List.<String>of()
            : List.of(list.group(1).replaceAll("[\"\\s]", "").split(",", -1))) {
      Optional<VersionRecord> parent =
          Optional.of(item)
              .filter(VersionId::isValid)
              .map(VersionId::new)
              .flatMap(this::existing)
              .map(records.headMap(id, false)::get);
      if (parent.isEmpty()) {
        return Optional.empty();
      }
      parents.add(parent.get());
    }
    return Optional.of(parents);
  }

  /**
   * Guesses a lost record's parent: the older version with the number that a child implies or,
   * failing that, the one whose last snapshot the lost version also has.
   */
  private Optional<VersionRecord> likelyParent(VersionRecord lost) throws IOException {
    Optional<Long> seq =
        records.values().stream()
            .filter(child -> child.parents().indexOf(lost.id()) == 0)
            .map(child -> child.seq() - 2)
            .findFirst();
    List<VersionRecord> candidates =
        records.headMap(lost.id(), false).descendingMap().values().stream()
            .filter(older -> seq.map(number -> number == older.seq()).orElse(true))
            .toList();
    if (seq.isPresent() && candidates.size() == 1) {
      return Optional.of(candidates.get(0));
    }
    Set<String> snapshots = snapshotsOf(lost).map(Set::copyOf).orElse(Set.of());
    for (VersionRecord older : snapshots.isEmpty() ? List.<VersionRecord>of() : candidates) {
      if (snapshotsOf(older)
          .filter(own -> snapshots.contains(own.get(own.size() - 1)))
          .isPresent()) {
        return Optional.of(older);
      }
    }
    // If the lost version was its parent's only child, nothing names that parent now.
    List<VersionRecord> orphans =
        candidates.stream().filter(older -> !named.contains(older.id())).toList();
    return orphans.size() == 1 ? Optional.of(orphans.get(0)) : Optional.empty();
  }

  private Optional<List<String>> snapshotsOf(VersionRecord version) throws IOException {
    try {
      return Optional.of(repo.versions().fromCatalog(version, Snapshot::stamps));
    } catch (DamageException | ExpiredException tellsNothing) {
      return Optional.empty();
    }
  }
}
