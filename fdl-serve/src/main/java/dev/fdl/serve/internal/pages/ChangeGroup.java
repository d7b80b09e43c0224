package dev.fdl.serve.internal.pages;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.fdl.Change;
import dev.fdl.RowCounts;
import dev.fdl.Size;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a version did to one table, view, macro or schema, or to the lake.
 *
 * @param tallies the rows that were added, removed and updated or, where those are not known, the
 *     net gain
 */
record ChangeGroup(
    String scope, String name, List<Line> lines, List<Tally> tallies, boolean breaking) {
  private static final int MAX_VALUE = 300;

  /** One change in words. Any part but the action may be empty. */
  record Line(
      String action, String column, String from, String to, boolean both, boolean breaking) {}

  /** A number of rows in words, and its colour. */
  record Tally(String style, String amount) {}

  /**
   * Groups changes for the history, in few words. A table that was not compared shows its gain in
   * rows.
   */
  static List<ChangeGroup> brief(List<Change> changes, List<RowCounts> counts) {
    return groups(changes).stream()
        .map(group -> group(group, Optional.empty(), briefTallies(group, compared(group, counts))))
        .toList();
  }

  private static List<Tally> briefTallies(List<Change> group, Optional<RowCounts> compared) {
    if (compared.isEmpty()) {
      Stream<Tally> unknown =
          group.stream()
              .filter(change -> rewrites(change) && !change.kind().equals("drop_table"))
              .limit(1)
              .map(change -> new Tally("meta", "not compared"));
      return Stream.concat(tallies(gain(group)).stream(), unknown).toList();
    }
    RowCounts counts = compared.get();
    List<Tally> tallies = new ArrayList<>(tallies(counts.added()));
    tallies.addAll(tallies(-counts.removed()));
    if (counts.updated() > 0) {
      tallies.add(updated(counts));
    }
    return tallies;
  }

  private static Optional<RowCounts> compared(List<Change> group, List<RowCounts> counts) {
    // A view or a schema may have the name of a table.
    boolean ofRows = group.stream().anyMatch(change -> change.data().isPresent());
    return counts.stream()
        .filter(table -> ofRows && table.table().equals(group.get(0).name()))
        .findFirst();
  }

  static List<ChangeGroup> of(List<Change> changes, List<RowCounts> counts) {
    List<ChangeGroup> all = new ArrayList<>();
    for (List<Change> group : groups(changes)) {
      Optional<RowCounts> known = compared(group, counts).or(() -> appended(group));
      all.add(
          group(
              group, known, known.map(ChangeGroup::tallies).orElseGet(() -> tallies(gain(group)))));
    }
    return all;
  }

  /**
   * Whether a change removed or edited files, so that only comparing the rows tells what it did.
   */
  static boolean rewrites(Change change) {
    return change.data().filter(data -> data.filesRemoved() + data.filesChanged() > 0).isPresent();
  }

  private static Optional<RowCounts> appended(List<Change> changes) {
    return gain(changes) > 0 && changes.stream().noneMatch(ChangeGroup::rewrites)
        ? Optional.of(new RowCounts("", gain(changes), 0, 0))
        : Optional.empty();
  }

  private static Collection<List<Change>> groups(List<Change> changes) {
    Function<Change, List<String>> object = change -> List.of(change.scope(), change.name());
    return changes.stream().collect(groupingBy(object, LinkedHashMap::new, toList())).values();
  }

  private static long gain(List<Change> changes) {
    return changes.stream()
        .flatMap(change -> change.data().stream())
        .mapToLong(data -> data.after().rows() - data.before().rows())
        .sum();
  }

  private static ChangeGroup group(
      List<Change> changes, Optional<RowCounts> counts, List<Tally> tallies) {
    Change first = changes.get(0);
    boolean ofLake = first.scope().equals("lake");
    boolean rowsTellAll = counts.filter(known -> known.total() > 0).isPresent();
    return new ChangeGroup(
        ofLake ? "" : first.scope(),
        ofLake ? "Lake settings" : Text.cut(first.name(), MAX_VALUE),
        changes.stream()
            .filter(change -> !(rowsTellAll && change.kind().equals("change_data")))
            .map(ChangeGroup::line)
            .toList(),
        tallies,
        changes.stream().anyMatch(Change::breaking));
  }

  private static List<Tally> tallies(long gain) {
    if (gain == 0) {
      return List.of();
    }
    return List.of(
        gain > 0
            ? new Tally("up", "+" + Text.count(gain, "row"))
            : new Tally("down", "−" + Text.count(-gain, "row")));
  }

  private static List<Tally> tallies(RowCounts counts) {
    List<Tally> tallies = new ArrayList<>();
    if (counts.added() > 0) {
      tallies.add(new Tally("up", Text.count(counts.added(), "row") + " added"));
    }
    if (counts.removed() > 0) {
      tallies.add(new Tally("down", Text.count(counts.removed(), "row") + " removed"));
    }
    if (counts.updated() > 0) {
      tallies.add(updated(counts));
    }
    return tallies.isEmpty() ? List.of(new Tally("meta", "No row changed")) : tallies;
  }

  private static Tally updated(RowCounts counts) {
    return new Tally("edited", Text.count(counts.updated(), "row") + " updated");
  }

  private static Line line(Change change) {
    String action = change.kind().replace('_', ' ');
    String from = change.from().orElse("");
    String to = change.to().orElse("");
    String column = change.column().orElse("");
    if (change.data().isPresent()) {
      Change.Data data = change.data().get();
      from = change.kind().equals("create_table") ? "" : rows(data.before());
      to = change.kind().equals("drop_table") ? "" : rows(data.after());
    } else if (change.kind().startsWith("rename_")) {
      to = change.column().orElse(change.name());
      column = "";
    } else if (from.isEmpty() != to.isEmpty()) {
      action = action.replaceFirst("^change", from.isEmpty() ? "set" : "remove");
    }
    return new Line(
        action,
        column,
        Text.cut(from, MAX_VALUE),
        Text.cut(to, MAX_VALUE),
        !from.isEmpty() && !to.isEmpty(),
        change.breaking());
  }

  private static String rows(Size size) {
    return Text.count(size.rows(), "row") + " in " + Text.count(size.files(), "file");
  }
}
