package dev.fdl.internal.ops;

import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.Revision;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.merge.RebuiltTables;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.lake.Named;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A merge that a job finishes. The job settles each conflict whose table or view it makes anew. */
final class JobMerge implements Closeable {
  private final Storage repo;
  private final Path path;
  private final String source;
  private final Scratch scratch = Scratch.create();
  private final List<Conflict> conflicts = new ArrayList<>();

  JobMerge(Storage repo, Path path, Revision source) throws IOException {
    this.repo = repo;
    this.path = path;
    this.source = Text.oneLine(source.text());
  }

  /**
   * Leaves the merge open in the job's working catalog. It refuses a conflict that no job could
   * settle.
   */
  void begin(PendingChange change, MergeOptions options, Optional<Declared> declared)
      throws IOException, SQLException {
    Merge.ForJob open = Merge.forJob(repo, path, options, declared);
    change.own(open.stored());
    change.watchFiles();
    conflicts.addAll(open.conflicts());
    conflicts.removeIf(
        conflict ->
            open.derived().contains(conflict.name())
                || (declared.isPresent() && conflict.detail().startsWith("the sides declared")));
    open.derived().stream()
        .sorted()
        .forEach(
            name ->
                conflicts.add(
                    new Conflict(
                        name,
                        Conflict.Reason.REBUILT,
                        "it is derived, and the job did not make it again")));
    refuse(
        conflicts.stream()
            .filter(conflict -> conflict.reason() == Conflict.Reason.DEFINITION)
            .toList(),
        "The job was not run.");
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      Catalog merged = work.current(catalogs);
      merged.seal();
      Files.copy(merged.file(), scratch.resolve(Layout.CATALOG));
    }
  }

  void requireSettled() throws IOException, SQLException {
    if (conflicts.isEmpty()) {
      return;
    }
    Set<String> remade = new HashSet<>();
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      Catalog before = catalogs.read(scratch.resolve(Layout.CATALOG));
      Catalog after = work.current(catalogs);
      RebuiltTables.between(repo, before, after)
          .forEach(pair -> remade.add(Named.fold(pair.after().qualifiedName())));
      List<CatalogState> states = CatalogState.read(repo.config().dataDir(), before, after);
      LakeState now = states.get(1).state();
      now.uuids()
          .filter(uuid -> states.get(0).state().nameOf(uuid).isEmpty())
          .forEach(uuid -> remade.add(Named.fold(now.nameOf(uuid).orElseThrow())));
    }
    refuse(
        conflicts.stream()
            .filter(conflict -> !remade.contains(Named.fold(conflict.name())))
            .toList(),
        "Nothing was published.");
  }

  private void refuse(List<Conflict> left, String state) {
    if (!left.isEmpty()) {
      throw new ConflictException(
          "The merge of " + source + " has conflicts that the job does not settle",
          left,
          state
              + " Have the job rebuild those tables, or choose whose side wins where they conflict.");
    }
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
