package dev.fdl.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Deals with the records that do not match their pins. */
record PinRepair(Storage repo, Edits edits) {
  /** Puts back each such record of which the history index has a copy that does match. */
  void restore(SeenFile... indexes) throws IOException {
    Map<VersionId, String> copies = new HashMap<>();
    for (SeenFile index : indexes) {
      copies.putAll(HistoryFile.parse(index.bytes()).records());
    }
    Map<VersionId, VersionRecord> records = records();
    // Newest first, since only a sound record can vouch for an older one.
    TreeMap<VersionId, Pins.Claim> next = new TreeMap<>(claims(records));
    while (!next.isEmpty()) {
      Pins.Claim claim = requireNonNull(next.pollLastEntry()).getValue();
      VersionRecord stored = records.get(claim.version());
      Optional<VersionRecord> copy =
          stored != null && claim.isOf(stored)
              ? Optional.empty()
              : copyIn(copies, claim.version()).filter(claim::isOf);
      if (copy.isPresent()) {
        edits.replace(
            edits.look(keyOf(copy.get())),
            Body.of(copy.get().toBytes()),
            "Put it back from the history index, whose copy matches its pin");
        records.put(claim.version(), copy.get());
        copy.get().pins().forEach(older -> next.put(older.version(), older));
      }
    }
  }

  /** Has each record that is still not as pinned say that it was repaired. */
  void markTheRest() throws IOException {
    Map<VersionId, VersionRecord> records = records();
    Set<VersionRecord> edited = new LinkedHashSet<>();
    for (Pins.Claim claim : allClaims(records)) {
      VersionRecord record = records.get(claim.version());
      if (record != null && claim.match(record) == Pins.Match.EDITED) {
        edited.add(record);
      }
    }
    for (VersionRecord record : edited) {
      edits.replace(
          edits.look(keyOf(record)),
          Body.of(Json.bytes(record.json().with("repaired", true))),
          "Mark it as repaired: it does not match its pin, and no copy does");
    }
  }

  private Map<VersionId, VersionRecord> records() throws IOException {
    Versions versions = repo.versions();
    return Requests.findEach(repo, versions.list().recorded(), versions::findIfSound);
  }

  /** One claim for each version: the newest record's. */
  private Map<VersionId, Pins.Claim> claims(Map<VersionId, VersionRecord> records)
      throws IOException {
    return allClaims(records).stream()
        .collect(toMap(Pins.Claim::version, claim -> claim, (older, newer) -> newer));
  }

  private List<Pins.Claim> allClaims(Map<VersionId, VersionRecord> records) throws IOException {
    List<RefName> tags = repo.refs().names().stream().filter(ref -> !ref.isBranch()).toList();
    List<Pins.Claim> claims =
        new ArrayList<>(Requests.findEach(repo, tags, new TagNotes(repo)::first).values());
    records.values().forEach(record -> claims.addAll(record.pins()));
    return claims;
  }

  private static Optional<VersionRecord> copyIn(Map<VersionId, String> copies, VersionId id) {
    try {
      return Optional.ofNullable(copies.get(id))
          .map(json -> VersionRecord.parse(json.getBytes(UTF_8), id, Layout.HISTORY.path()));
    } catch (FdlException damagedToo) {
      return Optional.empty();
    }
  }

  private static Key keyOf(VersionRecord record) {
    return Layout.inVersion(record.id(), Layout.RECORD);
  }
}
