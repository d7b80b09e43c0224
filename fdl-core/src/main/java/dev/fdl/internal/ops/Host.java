package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.Hosting;
import dev.fdl.Lake;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.OpenLake;
import dev.fdl.internal.reading.ReaderStore;
import dev.fdl.internal.reading.VersionView;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@link Hosting} of a repository. */
public record Host(Storage repo) implements Hosting {
  @Override
  public Store files() {
    return new ReaderStore(repo);
  }

  @Override
  public String dataDir() {
    return repo.config().dataDir();
  }

  @Override
  public String url(Version version, String root) {
    return root + record(version).catalog().key();
  }

  @Override
  public String attach(Version version, String name, String root) {
    return AttachSql.readOnly(url(version, root), root + dataDir(), name);
  }

  @Override
  public Optional<String> staticHostWarning(Version version) {
    return Errors.call(() -> Attachments.warning(repo.versions(), record(version)));
  }

  @Override
  public boolean isExpired(Version version) {
    return Errors.call(() -> repo.versions().seemsExpired(version.id()));
  }

  @Override
  public void requireNoHiddenFiles(VersionId version) {
    Optional<Path> folder = repo.store().folder();
    if (folder.isEmpty() || !(repo.store() instanceof ReaderStore)) {
      return;
    }
    List<Key> files = new ArrayList<>();
    try (LakeView lake =
        Errors.call(() -> VersionView.open(repo.versions(), repo.versions().get(version)))) {
      for (Table table : lake.tables()) {
        for (DataFile file : lake.files(table, List.of())) {
          files.add(file.key());
          file.deletes().ifPresent(deletes -> files.add(deletes.key()));
        }
      }
    }
    for (Key file : files) {
      if (Errors.call(() -> repo.store().stat(file)).isEmpty()
          && Files.exists(folder.get().resolve(file.path()))) {
        throw new FdlException(
            file + " is not served: it is hidden, or a link that leads elsewhere",
            "Ask the publisher to replace it with a plain file.");
      }
    }
  }

  @Override
  public boolean isBeingSwept() {
    Sweeps sweeps = new Sweeps(repo);
    Sweeps.Seen seen = Errors.call(sweeps::read);
    return seen.is(SweepState.Phase.SEALED) && Errors.call(() -> sweeps.isRecent(seen));
  }

  @Override
  public Lake connect() {
    return Errors.call(() -> OpenLake.forUser(repo, false));
  }

  @Override
  public void requireWritable(List<Version> versions) {
    Errors.call(repo::inWritableStore)
        .requireWritable(versions.stream().map(this::record).toList());
  }

  private VersionRecord record(Version version) {
    return Errors.call(() -> repo.versions().recordOf(version));
  }
}
