package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.RetentionOptions;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import dev.fdl.internal.format.DeclaredRetention;
import dev.fdl.internal.format.RefName;
import dev.fdl.lake.Named;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** Reads declarations from TOML. */
public final class DeclaredToml {
  private static final int MOST_CHARACTERS = 1 << 20;
  static final List<String> TEXTS = List.of("title", "description", "license", "source");
  private static final String PART = "(\"(?:[^\"]++|\"\")++\"|[^.\"]++)";
  private static final Pattern TABLE = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** One setting, and the line that it is on. */
  private record Entry(String name, Object value, int line) {
    FdlException wrong(String problem, String hint) {
      return wrongAt(line, problem, hint);
    }

    FdlException unknown(List<String> known) {
      return wrong("there is no setting " + Text.quote(name), NearMatches.hint(name, known));
    }

    <T> T as(Class<T> type, String example) {
      if (!type.isInstance(value)) {
        throw wrong(
            Text.quote(name) + " has the wrong kind of value", "Write it like this: " + example);
      }
      return type.cast(value);
    }

    List<String> texts(String example) {
      return as(TomlArray.class, example).toList().stream()
          .map(item -> new Entry(name, item, line).text(example))
          .toList();
    }

    String text(String example) {
      String text = as(String.class, example);
      if (text.indexOf(0) >= 0) {
        throw wrong(Text.quote(name) + " has a NUL character", "Remove it.");
      }
      return text;
    }
  }

  private final LakeState lake;
  private final Consumer<String> notes;
  private final SortedMap<String, String> options = new TreeMap<>();
  private final Set<String> tables = new HashSet<>();

  private DeclaredToml(LakeState lake, Consumer<String> notes) {
    this.lake = lake;
    this.notes = notes;
  }

  /**
   * Refuses a key that names a column which its table lacks. A table that the lake lacks only gets
   * a note, since it may be made later.
   */
  public static Declared parse(String toml, LakeState lake, Consumer<String> notes) {
    if (toml.length() > MOST_CHARACTERS) {
      throw new FdlException(
          "The declarations are longer than the limit of 1 MB",
          "Shorten them. A long check can read a view.");
    }
    TomlParseResult parsed = Toml.parse(toml.replaceFirst("^\ufeff", "").replace("\r\n", "\n"));
    if (parsed.hasErrors()) {
      TomlParseError error = parsed.errors().get(0);
      throw wrongAt(
          error.position().line(),
          Text.cut(String.valueOf(error.getMessage()), 300),
          "Correct the TOML. A text needs plain quotes around it, as in key = [\"id\"].");
    }
    // A failed download leaves such a text, and it would remove every key and check.
    Set<List<String>> settings = parsed.keyPathSet();
    if (settings.isEmpty()) {
      throw new FdlException(
          "The declarations are empty, so nothing was changed",
          "Check that the file is whole. To remove all declarations, write just this in it: none = true");
    }
    if (settings.size() == 1 && Objects.equals(parsed.get("none"), true)) {
      return new Declared(new TreeMap<>());
    }
    DeclaredToml reader = new DeclaredToml(lake, notes);
    entries(parsed).forEach(reader::readTop);
    return new Declared(reader.options);
  }

  private static FdlException wrongAt(int line, String problem, String hint) {
    return new FdlException("Line " + line + " of the declarations: " + problem, hint);
  }

  private static List<Entry> entries(TomlTable table) {
    return table.entrySet().stream()
        .map(
            entry ->
                new Entry(
                    entry.getKey(),
                    entry.getValue(),
                    requireNonNull(table.inputPositionOf(List.of(entry.getKey()))).line()))
        .toList();
  }

  private void readTop(Entry entry) {
    switch (entry.name()) {
      case "tables" ->
          entries(entry.as(TomlTable.class, "[tables.towns]")).forEach(this::readTable);
      case "checks" -> readQueries(entry, Declared.CHECK, Declared.WARNING);
      case "warnings" -> readQueries(entry, Declared.WARNING, Declared.CHECK);
      case "ignore" -> readIgnore(entry);
      case "retention" -> readRetention(entry);
      case "iceberg" -> readIceberg(entry);
      case "none" ->
          throw entry.wrong(
              "none must be true, and the only setting",
              "Remove that line or, to remove all declarations, write only: none = true");
      case "allow_breaking" -> {
        if (!entry.as(Boolean.class, "allow_breaking = false")) {
          options.put(Declared.ALLOW_BREAKING, "false");
        }
      }
      default -> {
        if (!TEXTS.contains(entry.name())) {
          throw entry.unknown(
              Stream.concat(
                      Stream.of(
                          "tables",
                          "checks",
                          "warnings",
                          "retention",
                          "iceberg",
                          "ignore",
                          "allow_breaking"),
                      TEXTS.stream())
                  .toList());
        }
        options.put(Declared.PREFIX + entry.name(), entry.text(entry.name() + " = \"Some text\""));
      }
    }
  }

  /** In TOML a setting of the whole lake that stands below a heading belongs to that heading. */
  private static void requireNotMisplaced(Entry entry) {
    if (TEXTS.contains(entry.name())
        || entry.name().equals("allow_breaking")
        || (entry.name().equals("ignore") && entry.value() instanceof TomlArray)) {
      throw entry.wrong(
          entry.name() + " is a setting of the whole lake",
          "Move it above the first heading in square brackets.");
    }
  }

  private void readQueries(Entry section, String prefix, String otherPrefix) {
    for (Entry query : entries(section.as(TomlTable.class, "[" + section.name() + "]"))) {
      requireNotMisplaced(query);
      if (options.containsKey(otherPrefix + query.name())) {
        throw query.wrong(
            Text.quote(query.name()) + " is both a check and a warning",
            "Give one of them another name.");
      }
      options.put(prefix + query.name(), query.text("positive = \"FROM towns WHERE people < 0\""));
    }
  }

  private void readIgnore(Entry entry) {
    List<String> patterns = entry.texts("ignore = [\"*_staging\", \"main.scratch\"]");
    if (patterns.stream().anyMatch(pattern -> pattern.matches("[*.]*"))) {
      throw entry.wrong(
          "ignore has a pattern with no name in it",
          "Name the schemas or tables, as in \"*_staging\".");
    } else if (!patterns.isEmpty()) {
      options.put(Declared.IGNORE, Declared.quote(patterns));
    }
  }

  private void readRetention(Entry section) {
    for (Entry entry : entries(section.as(TomlTable.class, "[retention]"))) {
      requireNotMisplaced(entry);
      if (!DeclaredRetention.SETTINGS.contains(entry.name())) {
        throw entry.unknown(DeclaredRetention.SETTINGS);
      }
      String value =
          entry.name().equals("since")
              ? entry.text("since = \"30d\"")
              : entry.as(Long.class, entry.name() + " = 12").toString();
      try {
        DeclaredRetention.with(RetentionOptions.defaults(), entry.name(), value, Instant.EPOCH);
      } catch (FdlException e) {
        throw entry.wrong(String.valueOf(e.getMessage()), e.hint());
      }
      options.put(Declared.RETENTION + entry.name(), value);
    }
  }

  private void readIceberg(Entry section) {
    String example = "branches = [\"main\"]";
    for (Entry entry : entries(section.as(TomlTable.class, "[iceberg]"))) {
      requireNotMisplaced(entry);
      switch (entry.name()) {
        case "branches" ->
            options.put(
                Declared.ICEBERG_BRANCHES,
                Declared.quote(
                    entry.texts(example).stream()
                        .map(name -> RefName.branch(name).name())
                        .toList()));
        case "base" ->
            options.put(
                Declared.ICEBERG_BASE,
                WebAddress.root(entry.text("base = \"https://example.org/towns/\"")));
        default -> throw entry.unknown(List.of("branches", "base"));
      }
    }
    if (options.getOrDefault(Declared.ICEBERG_BRANCHES, "").isEmpty()) {
      throw section.wrong("[iceberg] names no branch", "Add this below it: " + example);
    }
  }

  private void readTable(Entry table) {
    Matcher name = TABLE.matcher(table.name());
    if (!name.matches()) {
      throw table.wrong(
          Text.quote(table.name()) + " is not the name of a table",
          "Write [tables.towns] or [tables.\"sales.orders\"]. Put SQL's quotes around a part that has a dot.");
    }
    String suffix =
        Declared.suffix(
            TableNames.unquoted(requireNonNullElse(name.group(1), "main")),
            TableNames.unquoted(name.group(2)));
    if (!tables.add(suffix)) {
      throw table.wrong(Text.quote(table.name()) + " is declared twice", "Join the two.");
    }
    Optional<Shape> shape =
        lake.tables().keySet().stream()
            .filter(uuid -> Declared.suffix(lake, uuid).equals(suffix))
            .findFirst()
            .map(lake::shape);
    for (Entry entry : entries(table.as(TomlTable.class, "[tables.towns]"))) {
      if (entry.value() instanceof TomlTable) {
        throw entry.wrong(
            "a name with a schema needs quotes",
            "Write [tables.%s].".formatted(TomlText.string(table.name() + "." + entry.name())));
      }
      requireNotMisplaced(entry);
      switch (entry.name()) {
        case "key" -> options.put(Declared.KEY + suffix, Declared.quote(key(entry, shape)));
        case "store" -> {
          String store = entry.text("store = \"files\"");
          if (store.equals("files")) {
            options.put(Declared.STORE + suffix, store);
          } else if (!store.equals("changes")) {
            throw entry.wrong(
                "store cannot be " + Text.quote(store), "Write \"files\" or \"changes\".");
          }
        }
        case "merge" -> {
          String rule = entry.text("merge = \"derived\"");
          if (!rule.matches("rows|ours|theirs|derived")) {
            throw entry.wrong(
                "merge cannot be " + Text.quote(rule),
                "Write \"rows\", \"ours\", \"theirs\" or \"derived\".");
          }
          options.put(Declared.MERGE + suffix, rule);
        }
        default -> throw entry.unknown(List.of("key", "merge", "store"));
      }
    }
    if (shape.isEmpty() && !lake.tables().isEmpty()) {
      List<String> known =
          lake.tables().values().stream()
              .map(other -> lake.qualify(other).replaceFirst("^main\\.", ""))
              .toList();
      notes.accept(
          "Line %d: there is no table %s yet. %s"
              .formatted(
                  table.line(), Text.quote(table.name()), NearMatches.hint(table.name(), known)));
    }
  }

  private static List<String> key(Entry entry, Optional<Shape> shape) {
    String example = "key = [\"id\"]";
    List<String> columns = entry.texts(example);
    if (columns.isEmpty()
        || columns.stream().map(Named::fold).distinct().count() < columns.size()) {
      throw entry.wrong(
          "a key needs one or more different columns", "Write it like this: " + example);
    }
    for (String column : columns) {
      if (shape.isPresent() && shape.get().child(Shape.TOP, column).isEmpty()) {
        throw entry.wrong(
            "the table has no column " + Text.quote(column),
            NearMatches.hint(column, shape.get().names()));
      }
    }
    return columns;
  }
}
