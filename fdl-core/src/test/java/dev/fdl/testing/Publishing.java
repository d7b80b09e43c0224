package dev.fdl.testing;

import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Publishes versions that a test has built itself. */
public final class Publishing {
  private Publishing() {}

  public static void create(
      Versions versions, RefName ref, VersionRecord target, List<Staged> uploads)
      throws IOException {
    if (uploads.isEmpty()) {
      Publish.name(versions, ref, target);
    } else {
      Publish.upload(versions, ref, Optional.empty(), List.of(), uploads);
    }
  }

  /** Advances a branch from the version that the first upload follows. */
  public static void move(Versions versions, RefName branch, List<Staged> uploads)
      throws IOException {
    Publish.upload(
        versions,
        branch,
        Optional.of(uploads.get(0).record().parents().get(0)),
        List.of(),
        uploads);
  }
}
