package dev.fdl.internal.review;

import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Lineage;
import dev.fdl.internal.merge.Lineages;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Tells which rows of one state of a table are which of another, as far as that is certain. */
@FunctionalInterface
interface RowIds {
  /** The later id for each earlier one. */
  IdMap of(TablePair table) throws IOException, SQLException;

  /** For a later state that descends from the earlier one. */
  static IdMap along(Lineage lineage, TablePair table) throws SQLException {
    boolean doubtful =
        table.to().mayRepeatRowIds(table.after(), Snapshot.last(table.from().catalog()).id());
    return doubtful ? IdMap.NONE : lineage.of(table.after()).rows();
  }

  static RowIds descending(Versions versions, VersionRecord from, VersionRecord to) {
    return table -> along(new Lineages(versions).between(from, to.id()), table);
  }

  /**
   * For any two versions. Two branches give out the same ids, so only those of their base count.
   */
  static RowIds between(
      Versions versions, OpenVersions open, VersionRecord from, VersionRecord to) {
    return table -> {
      List<VersionId> bases = new Ancestry(versions).mergeBases(from.id(), to.id());
      if (bases.isEmpty() || versions.seemsExpired(bases.get(0))) {
        return IdMap.NONE;
      }
      VersionRecord base = versions.get(bases.get(0));
      CatalogState state = open.states(base).get(0);
      String uuid = table.after();
      return descending(versions, base, from)
          .of(new TablePair(state, uuid, table.from(), uuid))
          .below(state.nextRowIds().getOrDefault(uuid, 0L))
          .inverse()
          .then(descending(versions, base, to).of(new TablePair(state, uuid, table.to(), uuid)));
    };
  }
}
