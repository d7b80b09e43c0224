package dev.fdl.internal.review;

import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.VersionRecord;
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

  /** For a later version that descends from the earlier one. */
  static RowIds descending(Versions versions, VersionRecord before, VersionRecord after) {
    return table -> new Lineages(versions).between(before, after.id()).rowIds(table);
  }

  /**
   * For any two versions. Two branches give out the same ids, so only those of their base count.
   */
  static RowIds between(
      Versions versions, OpenVersions open, VersionRecord before, VersionRecord after) {
    return table -> {
      List<VersionId> bases = new Ancestry(versions).mergeBases(before.id(), after.id());
      if (bases.isEmpty() || versions.seemsExpired(bases.get(0))) {
        return IdMap.NONE;
      }
      VersionRecord base = versions.get(bases.get(0));
      TableState start = open.states(base).get(0).table(table.after().uuid());
      return descending(versions, base, before)
          .of(new TablePair(start, table.before()))
          .below(start.lake().nextRowIds().getOrDefault(start.uuid(), 0L))
          .inverse()
          .then(descending(versions, base, after).of(new TablePair(start, table.after())));
    };
  }
}
