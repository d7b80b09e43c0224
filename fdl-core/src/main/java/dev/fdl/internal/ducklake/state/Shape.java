package dev.fdl.internal.ducklake.state;

import static java.util.stream.Collectors.joining;

import dev.fdl.lake.Named;
import dev.fdl.lake.PartitionKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * A table's columns, partitioning and sort order.
 *
 * @param columns nested fields too, in the table's order
 * @param highestColumnId ever used. Files may still hold values under a dropped column's id.
 */
public record Shape(
    List<Field> columns, long highestColumnId, List<PartitionKey> partition, List<SortKey> sort) {
  /** Stands for the table itself as a column's parent. Column ids start at 1. */
  public static final long TOP = 0;

  public static final Shape EMPTY = new Shape(List.of(), 0, List.of(), List.of());

  /** A row of {@code ducklake_column}. */
  public record Field(
      long id,
      long parent,
      long order,
      String name,
      String type,
      Optional<String> initialDefault,
      Default newRowDefault,
      boolean nullable) {
    public Field at(long newId, long newParent, long newOrder) {
      return new Field(
          newId, newParent, newOrder, name, type, initialDefault, newRowDefault, nullable);
    }

    public Field with(String newName, String newType, boolean newNullable) {
      return new Field(
          id, parent, order, newName, newType, initialDefault, newRowDefault, newNullable);
    }

    public boolean isNested() {
      return type.equals("struct") || type.equals("list") || type.equals("map");
    }
  }

  /** A literal or an expression, as {@code kind} says. */
  public record Default(Optional<String> value, Optional<String> kind, Optional<String> dialect) {}

  /** A row of {@code ducklake_sort_expression}. */
  public record SortKey(String expression, String dialect, String direction, String nulls) {}

  public List<Field> children(long parent) {
    return columns.stream().filter(field -> field.parent() == parent).toList();
  }

  public Optional<Field> field(long id) {
    return columns.stream().filter(field -> field.id() == id).findFirst();
  }

  public boolean has(long id) {
    return field(id).isPresent();
  }

  /** The names of the top-level columns. */
  public List<String> names() {
    return children(TOP).stream().map(Field::name).toList();
  }

  /** The top-level columns with these names; none if any is missing. */
  public List<Field> named(List<String> names) {
    List<Field> found = names.stream().flatMap(name -> child(TOP, name).stream()).toList();
    return found.size() == names.size() ? found : List.of();
  }

  /** The child of this name, as DuckDB compares names. */
  public Optional<Field> child(long parent, String name) {
    return columns.stream()
        .filter(
            field -> field.parent() == parent && Named.fold(field.name()).equals(Named.fold(name)))
        .findFirst();
  }

  /** A field and all that are nested in it, each before its children. */
  public List<Field> tree(Field top) {
    List<Field> tree = new ArrayList<>(List.of(top));
    if (top.isNested()) {
      children(top.id()).forEach(child -> tree.addAll(tree(child)));
    }
    return tree;
  }

  public Shape withColumns(Collection<Field> fields) {
    return new Shape(
        fields.stream().sorted(Comparator.comparingLong(Field::order)).toList(),
        highestColumnId,
        partition,
        sort);
  }

  /** Such as {@code address.street}. */
  public String path(Field field) {
    return field(field.parent()).map(parent -> path(parent) + ".").orElse("") + field.name();
  }

  /** Such as {@code struct<a: int32, b: list<varchar>>}. */
  public String typeOf(Field field) {
    if (!field.isNested()) {
      return field.type();
    }
    boolean named = field.type().equals("struct");
    return children(field.id()).stream()
        .map(child -> (named ? child.name() + ": " : "") + typeOf(child))
        .collect(joining(", ", field.type() + "<", ">"));
  }

  public String describePartition() {
    StringJoiner keys = new StringJoiner(", ");
    for (PartitionKey key : partition) {
      String column = field(key.field()).map(this::path).orElse("?");
      keys.add(key.transform().equals("identity") ? column : key.transform() + " of " + column);
    }
    return keys.toString();
  }

  public String describeSort() {
    return sort.stream()
        .map(key -> key.expression() + " " + key.direction() + " " + key.nulls())
        .collect(joining(", "));
  }
}
