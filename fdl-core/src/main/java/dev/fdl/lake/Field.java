package dev.fdl.lake;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A column, or a field inside one.
 *
 * @param id its field id in the table's Parquet files
 * @param initialDefault as text, its value in the files that lack it
 * @param formerTypes other types that it has had. Older files and their statistics keep those.
 * @param newRowDefault what a new row that leaves it out gets; empty for a null
 */
public record Field(
    long id,
    String name,
    LakeType type,
    boolean nullable,
    Optional<String> initialDefault,
    Optional<String> comment,
    Set<String> formerTypes,
    Optional<Default> newRowDefault) {

  /** A value as text or, unless it is a constant, an expression in DuckDB's SQL. */
  public record Default(String text, boolean isConstant) {}

  /** This field and all that are nested in it. */
  public Stream<Field> flatten() {
    return Stream.concat(Stream.of(this), type.children().stream().flatMap(Field::flatten));
  }
}
