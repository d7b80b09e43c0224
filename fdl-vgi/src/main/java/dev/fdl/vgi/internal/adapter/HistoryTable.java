package dev.fdl.vgi.internal.adapter;

import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.wire.Batches;
import dev.fdl.vgi.internal.wire.Records;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The tables of the schema {@code fdl}. They are small, so the client filters them. */
enum HistoryTable {
  VERSIONS("Every version that a ref reaches, newest first", VersionRow.class),
  REFS("Branches and tags", RefRow.class),
  FILES("The data and delete files of the version's tables", FileRow.class);

  static final String SCHEMA = "fdl";

  private record VersionRow(
      long seq,
      String id,
      @Nullable String alias,
      Instant createdAt,
      String author,
      @Nullable String email,
      String message,
      List<String> parents,
      List<String> refs,
      boolean expired) {}

  private record RefRow(
      String name,
      String kind,
      String id,
      @Nullable Long seq,
      @Nullable String alias,
      boolean isHead) {}

  private record FileRow(
      String schemaName,
      String tableName,
      String kind,
      String path,
      long rows,
      long bytes,
      @Nullable String sha256) {}

  private final String comment;
  private final Class<? extends Record> row;

  HistoryTable(String comment, Class<? extends Record> row) {

    this.comment = comment;
    this.row = row;
  }

  static Optional<HistoryTable> find(String schema, String name) {
    return Stream.of(values())
        .filter(table -> schema.equalsIgnoreCase(SCHEMA) && table.name().equalsIgnoreCase(name))
        .findFirst();
  }

  Schema columns() {
    return Records.schemaOf(row);
  }

  TableInfo info() {
    String name = name().toLowerCase(Locale.ROOT);
    return new TableInfo(List.of(SCHEMA), name, comment, columns(), List.of(), null);
  }

  /** Versions and refs are as they are now. With {@code at}, only that version's are listed. */
  Batches rows(WorkerRepo worker, AttachState state, Optional<VersionId> at) {
    return Batches.of(
        row,
        switch (this) {
          case VERSIONS -> versions(worker.repo().history(), state.aliases(), at);
          case REFS -> refs(worker.repo().history(), state.aliases(), at);
          case FILES -> at.or(state::current).map(id -> files(worker, id)).orElse(List.of());
        });
  }

  private static List<VersionRow> versions(
      History history, Map<String, String> aliases, Optional<VersionId> at) {
    List<Version> all =
        at.isEmpty()
            ? history.walk(Integer.MAX_VALUE)
            : history.walk(List.of(at.get()), Integer.MAX_VALUE);
    List<VersionRow> rows = new ArrayList<>();
    for (LogEntry entry : history.entries(all)) {
      Version version = entry.version();
      rows.add(
          new VersionRow(
              version.seq(),
              version.id().text(),
              aliases.get(version.id().text()),
              version.createdAt(),
              version.author().name(),
              version.author().email().orElse(null),
              version.message(),
              version.parents().stream().map(VersionId::text).toList(),
              entry.refs().stream().map(Ref::name).toList(),
              entry.expired()));
    }
    return rows;
  }

  private static List<RefRow> refs(
      History history, Map<String, String> aliases, Optional<VersionId> at) {
    List<RefRow> rows = new ArrayList<>();
    for (Ref ref : history.refs()) {
      if (at.isEmpty() || at.get().equals(ref.version())) {
        rows.add(
            new RefRow(
                ref.name(),
                ref.kind().name().toLowerCase(Locale.ROOT),
                ref.version().text(),
                history.find(ref.version()).map(Version::seq).orElse(null),
                aliases.get(ref.version().text()),
                ref.kind() == Ref.Kind.BRANCH && ref.name().equals(history.defaultBranch())));
      }
    }
    return rows;
  }

  private static List<FileRow> files(WorkerRepo worker, VersionId id) {
    List<FileRow> rows = new ArrayList<>();
    try (LakeView lake = worker.read(id)) {
      for (Table table : lake.tables()) {
        for (DataFile file : lake.files(table, List.of())) {
          rows.add(file(lake, table, "data", file.key(), file.storedRows(), file.bytes()));
          if (file.deletes().isPresent()) {
            var deletes = file.deletes().get();
            rows.add(file(lake, table, "delete", deletes.key(), deletes.rows(), deletes.bytes()));
          }
        }
      }
    }
    rows.sort(
        Comparator.comparing(FileRow::schemaName)
            .thenComparing(FileRow::tableName)
            .thenComparing(FileRow::kind)
            .thenComparing(FileRow::path));
    return rows;
  }

  private static FileRow file(
      LakeView lake, Table table, String kind, Key key, long rows, long bytes) {
    return new FileRow(
        table.schema(), table.name(), kind, key.path(), rows, bytes, lake.sha256(key).orElse(null));
  }
}
