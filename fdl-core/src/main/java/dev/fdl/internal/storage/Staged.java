package dev.fdl.internal.storage;

import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A whole version that is held outside the store, to be uploaded or to save a download. */
public record Staged(VersionRecord record, Body catalog, Optional<Body> manifest, Body recordBody) {
  /** Reads a version from a local folder in which its files have their usual names. */
  public static Staged read(Path folder, VersionId id) throws IOException {
    Path file = folder.resolve(Layout.RECORD);
    byte[] bytes = Files.readAllBytes(file);
    VersionRecord record = VersionRecord.parse(bytes, id, file.toString());
    return new Staged(
        record,
        Body.of(folder.resolve(Layout.CATALOG)),
        record.manifest().map(part -> Body.of(folder.resolve(Layout.MANIFEST))),
        Body.of(bytes));
  }

  /** The catalog, and the manifest if there is one. */
  public Map<VersionRecord.Part, Body> parts() {
    Map<VersionRecord.Part, Body> parts = new LinkedHashMap<>();
    parts.put(record.catalog(), catalog);
    record.manifest().ifPresent(part -> parts.put(part, manifest.orElseThrow()));
    return parts;
  }

  public boolean hasRightSizes() throws IOException {
    for (Map.Entry<VersionRecord.Part, Body> part : parts().entrySet()) {
      if (part.getValue().size() != part.getKey().digest().bytes()) {
        return false;
      }
    }
    return true;
  }
}
