package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNull;

import dev.fdl.lake.Macro.Overload;
import dev.fdl.store.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What is live at a catalog's last snapshot. Numeric ids mean nothing across branches, so schemas,
 * tables and views go by uuid, and files by key.
 *
 * @param schemas the name of each
 * @param files the delete file of each data file. It has only the data files on which the states
 *     that were {@link CatalogState#read read} together do not all agree.
 */
public record LakeState(
    Map<String, String> schemas,
    Map<String, Name> tables,
    Map<String, Shape> shapes,
    Map<String, View> views,
    Map<MacroKey, Macro> macros,
    Map<Setting, String> settings,
    Map<FileId, Optional<Key>> files) {
  /** A name within the schema that has this uuid. */
  public record Name(String schema, String name) {}

  /** Replacing a view gives it a new uuid, so only its name ever changes. */
  public record View(Name name, String dialect, String sql, String aliases) {}

  /** A macro has no uuid. The name is in lower case, and the type is scalar or table. */
  public record MacroKey(String schema, String name, String type) {}

  /** A macro's name as it was written, and its overloads. */
  public record Macro(String name, List<Overload> overloads) {}

  /**
   * A tag, such as a comment, or an option.
   *
   * @param owner a uuid, or empty for the whole lake
   * @param column the column's id, for a column's tag
   */
  public record Setting(Kind kind, String owner, long column, String key) {
    /** Which catalog table holds it. */
    public enum Kind {
      TAG,
      COLUMN_TAG,
      OPTION
    }

    /** An option of the whole lake. */
    public static Setting option(String key) {
      return new Setting(Kind.OPTION, "", 0, key);
    }

    Setting on(String otherOwner, long otherColumn) {
      return new Setting(kind, otherOwner, otherColumn, key);
    }
  }

  /** One path can be added to a table more than once; {@code copy} tells those apart. */
  public record FileId(String table, Key key, int copy) {
    public FileId in(String otherTable) {
      return new FileId(otherTable, key, copy);
    }
  }

  public static LakeState empty() {
    return new LakeState(
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>(),
        new LinkedHashMap<>());
  }

  /** A copy in which some objects have other uuids. */
  public LakeState renamed(Map<String, String> uuids) {
    UnaryOperator<String> id = uuid -> uuids.getOrDefault(uuid, uuid);
    UnaryOperator<Name> in = name -> new Name(id.apply(name.schema()), name.name());
    LakeState copy = empty();
    schemas.forEach((uuid, name) -> copy.schemas.put(id.apply(uuid), name));
    tables.forEach((uuid, name) -> copy.tables.put(id.apply(uuid), in.apply(name)));
    shapes.forEach((uuid, shape) -> copy.shapes.put(id.apply(uuid), shape));
    views.forEach(
        (uuid, v) ->
            copy.views.put(
                id.apply(uuid), new View(in.apply(v.name()), v.dialect(), v.sql(), v.aliases())));
    macros.forEach(
        (key, macro) ->
            copy.macros.put(new MacroKey(id.apply(key.schema()), key.name(), key.type()), macro));
    settings.forEach((s, value) -> copy.settings.put(s.on(id.apply(s.owner()), s.column()), value));
    files.forEach((file, deletes) -> copy.files.put(file.in(id.apply(file.table())), deletes));
    return copy;
  }

  /** Just one schema, table or view, with all that belongs to it. */
  public LakeState only(String uuid) {
    LakeState part = empty();
    part.take(uuid, this);
    return part;
  }

  /**
   * Makes one schema, table or view the same as in another state, or absent if it is absent there.
   */
  public void take(String uuid, LakeState from) {
    take(schemas, from.schemas, uuid::equals);
    take(tables, from.tables, uuid::equals);
    take(shapes, from.shapes, uuid::equals);
    take(views, from.views, uuid::equals);
    take(macros, from.macros, key -> key.schema().equals(uuid));
    take(settings, from.settings, setting -> setting.owner().equals(uuid));
    take(files, from.files, file -> file.table().equals(uuid));
  }

  private static <K, V> void take(Map<K, V> own, Map<K, V> from, Predicate<K> belongs) {
    own.keySet().removeIf(belongs);
    from.forEach(
        (key, value) -> {
          if (belongs.test(key)) {
            own.put(key, value);
          }
        });
  }

  /** The files of one table, each with its delete file. */
  public Map<FileId, Optional<Key>> filesOf(String table) {
    Map<FileId, Optional<Key>> own = new LinkedHashMap<>();
    take(own, files, file -> file.table().equals(table));
    return own;
  }

  public void setFiles(String table, Map<FileId, Optional<Key>> wanted) {
    take(files, wanted, file -> file.table().equals(table));
  }

  /** Moves the comments on a table's columns to other column ids. */
  public void renumberComments(String table, LongUnaryOperator newId) {
    Map<Setting, String> own = only(table).settings;
    settings.keySet().removeAll(own.keySet());
    own.forEach((s, value) -> settings.put(s.on(table, newId.applyAsLong(s.column())), value));
  }

  /** The keys that were added, changed or removed, in one part of two states. */
  public static <K> Set<K> differing(Map<K, ?> before, Map<K, ?> after) {
    Set<K> keys = new LinkedHashSet<>(before.keySet());
    keys.addAll(after.keySet());
    keys.removeIf(key -> Objects.equals(before.get(key), after.get(key)));
    return keys;
  }

  /** The uuids of all schemas, tables and views. */
  public Stream<String> uuids() {
    return Stream.of(schemas, tables, views).flatMap(objects -> objects.keySet().stream());
  }

  public Shape shape(String table) {
    return requireNonNull(shapes.get(table));
  }

  /** Such as {@code main.towns}. */
  public String qualify(Name name) {
    return schemaOf(name) + "." + name.name();
  }

  public String schemaOf(Name name) {
    return schemas.getOrDefault(name.schema(), "?");
  }

  /** The names of all schemas, tables, views and macros. */
  public List<String> names() {
    List<String> names = new ArrayList<>(schemas.values());
    tables.values().forEach(name -> names.add(qualify(name)));
    views.values().forEach(view -> names.add(qualify(view.name())));
    macros.keySet().forEach(key -> names.add(qualify(new Name(key.schema(), key.name()))));
    return names;
  }

  /** The name of the schema, table or view that has this uuid. */
  public Optional<String> nameOf(String uuid) {
    View view = views.get(uuid);
    Name name = view == null ? tables.get(uuid) : view.name();
    return Optional.ofNullable(name == null ? schemas.get(uuid) : qualify(name));
  }

  public Optional<String> comment(String owner, long column) {
    Setting.Kind kind = column == 0 ? Setting.Kind.TAG : Setting.Kind.COLUMN_TAG;
    return Optional.ofNullable(settings.get(new Setting(kind, owner, column, "comment")));
  }
}
