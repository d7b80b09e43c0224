package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toSet;

import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.Named;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Merges a table's shape column by column. The three shapes must have the result's column ids. */
final class ShapeMerge {
  private final Shape base;
  private final Shape ours;
  private final Shape theirs;
  private final Predicate<String> oursWins;

  /** {@code oursWins} is told of each conflict, as a phrase, and says who wins it. */
  ShapeMerge(Shape base, Shape ours, Shape theirs, Predicate<String> oursWins) {
    this.base = base;
    this.ours = ours;
    this.theirs = theirs;
    this.oursWins = oursWins;
  }

  /** Empty if each side's changes are sound, but together they make no table. */
  Optional<Shape> run() {
    if (base.equals(ours) || base.equals(theirs) || ours.equals(theirs)) {
      return Optional.of(base.equals(ours) ? theirs : ours);
    }
    Shape layout =
        ThreeWay.pick(
            layoutOf(base),
            layoutOf(ours),
            layoutOf(theirs),
            () -> oursWins.test("both sides changed its partitioning or sort order"));
    Map<Long, Shape.Field> fields = new TreeMap<>();
    for (long id :
        Stream.of(base, ours, theirs)
            .flatMap(shape -> shape.columns().stream())
            .map(Shape.Field::id)
            .collect(toSet())) {
      ThreeWay.pick(
              base.field(id),
              ours.field(id),
              theirs.field(id),
              () -> oursWins.test("both sides changed column " + pathOf(id)))
          .ifPresent(field -> fields.put(id, field));
    }
    for (Shape.Field field : ours.columns()) {
      Optional<Shape.Field> rival = theirs.child(field.parent(), field.name());
      if (rival.isPresent()
          && rival.get().id() != field.id()
          && isNew(field)
          && isNew(rival.get())) {
        List<Shape.Field> lost =
            oursWins.test("both sides added a column " + ours.path(field) + ", of different types")
                ? theirs.tree(rival.get())
                : ours.tree(field);
        lost.forEach(loser -> fields.remove(loser.id()));
      }
    }
    return Optional.of(layout.withColumns(fields.values())).filter(this::isSound);
  }

  private static Shape layoutOf(Shape shape) {
    return shape.withColumns(List.of());
  }

  private boolean isNew(Shape.Field field) {
    return !base.has(field.id());
  }

  private String pathOf(long id) {
    return Stream.of(base, ours, theirs)
        .flatMap(shape -> shape.field(id).map(shape::path).stream())
        .findFirst()
        .orElseThrow();
  }

  /**
   * Whether just the nested types have fields, no two siblings share a name, and the partitioning
   * and the sort order still have their columns.
   */
  private boolean isSound(Shape shape) {
    List<Shape.Field> fields = shape.columns();
    Set<Long> parents = fields.stream().map(Shape.Field::parent).collect(toSet());
    Set<Long> nested =
        fields.stream().filter(Shape.Field::isNested).map(Shape.Field::id).collect(toSet());
    Set<List<Object>> names = new HashSet<>();
    return parents.remove(Shape.TOP)
        && parents.equals(nested)
        && fields.stream()
            .allMatch(field -> names.add(List.of(field.parent(), Named.fold(field.name()))))
        && shape.partition().stream().allMatch(key -> shape.has(key.field()))
        && keepsSortedColumns(shape);
  }

  /** A sort order is text, which names its columns as the side that set it did. */
  private boolean keepsSortedColumns(Shape shape) {
    String sort = Named.fold(shape.describeSort());
    for (Shape.Field field :
        (shape.sort().equals(ours.sort()) ? ours : theirs).children(Shape.TOP)) {
      String word = "(?<!\\w)" + Pattern.quote(Named.fold(field.name())) + "(?!\\w)";
      if (Pattern.compile(word).matcher(sort).find()
          && shape.child(Shape.TOP, field.name()).filter(now -> now.id() == field.id()).isEmpty()) {
        return false;
      }
    }
    return true;
  }
}
