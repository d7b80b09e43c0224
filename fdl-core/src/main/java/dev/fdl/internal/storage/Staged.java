package dev.fdl.internal.storage;

import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A whole version that is held outside the store, to be uploaded or to save a download. */
public record Staged(VersionRecord record, Body catalog, Optional<Body> manifest, Body recordBody) {
  /** The catalog, and the manifest if there is one. */
  public Map<VersionRecord.Part, Body> parts() {
    Map<VersionRecord.Part, Body> parts = new LinkedHashMap<>();
    parts.put(record.catalog(), catalog);
    record.manifest().ifPresent(part -> parts.put(part, manifest.orElseThrow()));
    return parts;
  }
}
