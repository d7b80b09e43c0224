package dev.fdl.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.FileGroup;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Body;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Describes a version's tables as Iceberg tables. Each group of files gets manifests of its own, so
 * the work follows what has changed since an earlier export.
 */
public final class TableExporter implements AutoCloseable {
  private final Version version;
  private final LakeView view;
  private final Place place;
  private final Shelf shelf;
  private final Progress progress;
  private final Converter converter;

  public TableExporter(
      Repo repo, Version version, LakeView view, Place place, Shelf shelf, Progress progress) {
    this.version = version;
    this.view = view;
    this.place = place;
    this.shelf = shelf;
    this.progress = progress;
    this.converter = new Converter(repo, view, shelf);
  }

  /** Throws {@link LeftOut} if the table's files turn out to hold what Iceberg cannot. */
  public ExportedTable export(Table table) throws IOException, SQLException {
    String columns =
        Piece.recipe(
            place.root(),
            Json.text(Types.schema(table)),
            Types.meaning(table.fields()),
            view.hasTrueStatistics()
                + Bucket.of(table, view).stream().map(Bucket::toString).collect(joining()));
    List<Piece> pieces = new ArrayList<>();
    List<FileGroup> groups = view.groups(table);
    for (int done = 0; done < groups.size(); done++) {
      progress.update("Exporting " + Text.oneLine(table.name()), done, groups.size());
      String recipe =
          Piece.recipe(columns, groups.get(done).digest(), groups.get(done).hasRepeatedFile());
      List<Piece> earlier = shelf.ownedBy(recipe);
      pieces.addAll(earlier.isEmpty() ? describe(table, groups.get(done), recipe) : earlier);
    }
    List<Piece> manifests =
        pieces.stream()
            .filter(
                piece -> piece.is(Piece.Kind.DATA_MANIFEST) || piece.is(Piece.Kind.DELETE_MANIFEST))
            .toList();
    String recipe =
        Piece.recipe(
            columns, table.uuid(), table.comment(), manifests.stream().map(Piece::key).toList());
    List<Piece> earlier = shelf.ownedBy(recipe);
    pieces.addAll(earlier.isEmpty() ? describe(table, manifests, recipe) : earlier);
    return new ExportedTable(pieces);
  }

  private List<Piece> describe(Table table, FileGroup group, String recipe)
      throws IOException, SQLException {
    List<DataFile> files = new ArrayList<>();
    view.filesIn(table, group).forEach(files::add);
    files.forEach(this::requireReadable);
    files.removeIf(file -> file.rows() == 0);
    if (files.isEmpty()) {
      return List.of();
    }
    List<String> locations = files.stream().map(DataFile::location).toList();
    Map<String, ParquetColumn> roots = ParquetColumn.rootsOf(converter.db(), locations);
    List<String> infinite =
        Types.hasTimes(table)
            ? ParquetColumn.withInfiniteTimes(converter.db(), locations)
            : List.of();
    List<Piece> pieces = new ArrayList<>();
    List<Bucket> buckets = Bucket.of(table, view);
    List<Manifests.Entry> data = new ArrayList<>();
    List<Manifests.Entry> deletes = new ArrayList<>();
    for (DataFile file : files) {
      List<Optional<Integer>> numbers =
          buckets.stream().map(bucket -> bucket.numberOf(file)).toList();
      FileFit fit = new FileFit(file, requireNonNull(roots.get(file.location())));
      Metrics metrics =
          view.hasTrueStatistics() && !Converter.hasOwnDeletes(file)
              ? Metrics.of(table.fields(), file)
              : Metrics.none();
      Manifests.Entry entry =
          new Manifests.Entry(
              place.locate(file.key()),
              file.bytes(),
              file.storedRows(),
              metrics,
              numbers,
              Optional.empty());
      // Iceberg tells files apart by their locations alone.
      boolean mayRepeat = group.hasRepeatedFile() && file.names().isPresent();
      if (mayRepeat
          || !fit.fits(table.fields())
          || !place.reaches(file.key())
          || Converter.hasOwnDeletes(file)
          || infinite.contains(file.location())) {
        Piece copy = converter.rows(table, file, fit.columnsWithValues(table.fields()), mayRepeat);
        pieces.add(copy);
        entry =
            new Manifests.Entry(
                place.locate(copy.key()),
                copy.bytes(),
                copy.rows(),
                metrics,
                numbers,
                Optional.empty());
      }
      data.add(entry);
      if (file.deletes().isPresent() && !Converter.hasOwnDeletes(file)) {
        Piece copy = converter.deletes(file.deletes().get(), entry.location());
        pieces.add(copy);
        byte[] target = entry.location().getBytes(UTF_8);
        deletes.add(
            new Manifests.Entry(
                place.locate(copy.key()),
                copy.bytes(),
                copy.rows(),
                Metrics.none().bound(Manifests.FILE_PATH, target, target),
                numbers,
                Optional.of(entry.location())));
      }
    }
    pieces.add(manifest(table, Piece.Kind.DATA_MANIFEST, data, recipe));
    if (!deletes.isEmpty()) {
      pieces.add(manifest(table, Piece.Kind.DELETE_MANIFEST, deletes, recipe));
    }
    return pieces.stream().map(piece -> piece.ownedBy(recipe)).toList();
  }

  private void requireReadable(DataFile file) {
    if (file.encrypted()) {
      throw new LeftOut("its files are encrypted");
    } else if (file.newestSnapshot().orElse(0) > view.snapshot()) {
      throw new LeftOut(Text.quote(file.key().path()) + " has rows of later snapshots");
    }
  }

  private Piece manifest(Table table, Piece.Kind kind, List<Manifests.Entry> entries, String recipe)
      throws IOException {
    byte[] bytes =
        Manifests.manifest(
            table, Bucket.of(table, view), kind == Piece.Kind.DELETE_MANIFEST, entries);
    return shelf.put(
        kind,
        Body.of(bytes),
        recipe,
        entries.size(),
        entries.stream().mapToLong(Manifests.Entry::rows).sum());
  }

  private List<Piece> describe(Table table, List<Piece> manifests, String recipe)
      throws IOException {
    long snapshot = Long.parseLong(recipe.substring(0, 13), 16) + Manifests.FIRST + 1;
    Piece list =
        shelf.put(
            Piece.Kind.MANIFEST_LIST,
            Body.of(Manifests.list(place, Bucket.of(table, view), snapshot, manifests)),
            recipe,
            0,
            0);
    JsonObject metadata =
        TableMetadata.of(
            table, Bucket.of(table, view), place, snapshot, version.createdAt(), list, manifests);
    return List.of(
        list, shelf.put(Piece.Kind.METADATA, Body.of(Json.bytes(metadata)), recipe, 0, 0));
  }

  @Override
  public void close() {
    converter.close();
  }
}
