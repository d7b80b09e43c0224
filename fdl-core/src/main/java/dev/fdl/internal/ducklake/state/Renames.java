package dev.fdl.internal.ducklake.state;

import dev.fdl.lake.Named;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Makes declarations, which name tables and columns, follow their renames. */
final class Renames {
  private Renames() {}

  /**
   * Moves only those declarations that the earlier state has too. Where a rebuilt table took over a
   * name, the declarations stay with the name.
   */
  static Declared follow(Declared declared, LakeState before, LakeState after) {
    Map<String, String> earlier = Declared.of(before).options();
    Map<String, String> holders = new HashMap<>();
    after.tables().keySet().forEach(uuid -> holders.put(Declared.suffix(after, uuid), uuid));
    NavigableMap<String, String> options = new TreeMap<>(declared.options());
    Map<String, String> moved = new HashMap<>();
    for (String uuid : before.tables().keySet()) {
      String name = Declared.suffix(before, uuid);
      String holder = holders.getOrDefault(name, uuid);
      // A table that takes over the name is a rebuild, unless it had a key of its own.
      boolean rebuilt =
          !holder.equals(uuid)
              && !(before.tables().containsKey(holder)
                  && !Declared.keyOf(before, holder).isEmpty());
      if (rebuilt || !after.tables().containsKey(uuid)) {
        continue;
      }
      for (String kind : Declared.OF_TABLE) {
        String value = earlier.get(kind + name);
        if (value != null && options.remove(kind + name, value)) {
          moved.put(
              kind + Declared.suffix(after, uuid),
              kind.equals(Declared.KEY)
                  ? renamedColumns(value, before.shape(uuid), after.shape(uuid))
                  : value);
        }
      }
    }
    moved.keySet().removeAll(options.keySet());
    options.putAll(moved);
    return new Declared(options);
  }

  private static String renamedColumns(String key, Shape before, Shape after) {
    return Declared.quote(
        Declared.unquote(key).stream()
            .map(
                name ->
                    before
                        .child(Shape.TOP, name)
                        .flatMap(column -> after.field(column.id()))
                        .map(Shape.Field::name)
                        .filter(now -> !Named.fold(now).equals(Named.fold(name)))
                        .orElse(name))
            .toList());
  }
}
