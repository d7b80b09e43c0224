package dev.fdl.internal.storage;

import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A version in a local folder, under fdl's usual file names. */
public final class StagedFolder {
  private StagedFolder() {}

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

  /** Fills a folder with a checked copy of a version. */
  public static void download(Versions versions, VersionRecord record, Path folder)
      throws IOException {
    versions
        .repo()
        .together(
            () -> versions.download(record, record.catalog(), folder.resolve(Layout.CATALOG)),
            () -> {
              if (record.manifest().isPresent()) {
                versions.download(record, record.manifest().get(), folder.resolve(Layout.MANIFEST));
              }
            });
    Files.write(folder.resolve(Layout.RECORD), record.toBytes());
  }

  public static boolean hasRightSizes(Staged staged) throws IOException {
    for (Map.Entry<VersionRecord.Part, Body> part : staged.parts().entrySet()) {
      if (part.getValue().size() != part.getKey().digest().bytes()) {
        return false;
      }
    }
    return true;
  }
}
