package dev.fdl.internal.ducklake.state;

import dev.fdl.FdlException;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Named;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a table by its name as a person types it. */
public final class TableNames {
  private record Entry(String uuid, String schema, String name) implements Named {}

  private TableNames() {}

  /**
   * Returns its uuid. The name has any case, may have SQL's quotes, and needs its schema only if it
   * is outside {@code main} and not the only one of that name.
   */
  public static Optional<String> find(LakeState state, String typed) {
    List<Entry> tables = new ArrayList<>();
    state
        .tables()
        .forEach((uuid, name) -> tables.add(new Entry(uuid, state.schemaOf(name), name.name())));
    return find(tables, typed);
  }

  /** Picks one of the qualified names that a history has, in the same way. */
  public static String among(Collection<String> names, String typed) {
    List<Entry> tables =
        names.stream()
            .map(
                name ->
                    new Entry(
                        name,
                        name.substring(0, Math.max(0, name.indexOf('.'))),
                        name.substring(name.indexOf('.') + 1)))
            .toList();
    return find(tables, typed)
        .orElseThrow(
            () ->
                new FdlException(
                    "No version in this history has a table " + Text.quote(typed),
                    hint(typed, names.stream())));
  }

  private static Optional<String> find(List<Entry> tables, String typed) {
    String unquoted = unquoted(typed);
    for (String wanted : List.of(typed, "main." + typed, unquoted, "main." + unquoted)) {
      for (int dot = wanted.indexOf('.'); dot >= 0; dot = wanted.indexOf('.', dot + 1)) {
        Optional<Entry> found =
            Named.find(tables, wanted.substring(0, dot), wanted.substring(dot + 1));
        if (found.isPresent()) {
          return found.map(Entry::uuid);
        }
      }
    }
    List<Entry> anywhere =
        tables.stream()
            .map(Entry::schema)
            .distinct()
            .flatMap(schema -> Named.find(tables, schema, unquoted).stream())
            .toList();
    return anywhere.size() == 1 ? Optional.of(anywhere.get(0).uuid()) : Optional.empty();
  }

  /** A name without SQL's quotes. */
  public static String unquoted(String typed) {
    return typed.replaceAll("\"([^\"]*+(?:\"\"[^\"]*+)*+)\"", "$1").replace("\"\"", "\"");
  }

  /** What a name that none of these states has may have been meant as. */
  public static String hint(String typed, LakeState... states) {
    return hint(
        typed,
        Stream.of(states).flatMap(state -> state.tables().values().stream().map(state::qualify)));
  }

  private static String hint(String typed, Stream<String> names) {
    return NearMatches.hint(
        typed.replaceFirst("^main\\.", ""),
        names.map(name -> name.replaceFirst("^main\\.", "")).distinct().sorted().toList());
  }
}
