package dev.fdl.internal.ducklake.state;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.Named;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * A lake's declarations as its catalog stores them: as options of the whole lake, which DuckLake
 * ignores. So they are merged, reverted and mirrored like any other option.
 *
 * @param options values by key. A table's key is {@code fdl.key."schema"."table"}, with quoted
 *     column names joined by commas.
 */
public record Declared(SortedMap<String, String> options) implements Declarations {
  static final String PREFIX = "fdl.";
  static final String KEY = PREFIX + "key.";
  static final String STORE = PREFIX + "store.";
  static final String CHECK = PREFIX + "check.";
  static final String MERGE = PREFIX + "merge.";
  static final String WARNING = PREFIX + "warning.";
  static final String IGNORE = PREFIX + "ignore";
  static final String RETENTION = PREFIX + "retention.";

  /** The kinds of option that are about one table. */
  static final List<String> OF_TABLE = List.of(KEY, STORE, MERGE);

  static final String ALLOW_BREAKING = PREFIX + "allow_breaking";
  static final String ICEBERG_BRANCHES = PREFIX + "iceberg.branches";
  static final String ICEBERG_BASE = PREFIX + "iceberg.base";
  private static final String ROWS =
      " FROM ducklake_metadata WHERE scope IS NULL AND key GLOB 'fdl.*'";
  private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"");

  public static Declared of(LakeState state) {
    SortedMap<String, String> options = new TreeMap<>();
    for (Setting setting : state.settings().keySet()) {
      if (isDeclaration(setting)) {
        options.put(setting.key(), requireNonNull(state.settings().get(setting)));
      }
    }
    return new Declared(options);
  }

  public static Declared read(Db catalog) throws SQLException {
    SortedMap<String, String> options = new TreeMap<>();
    catalog.forEach(
        "SELECT key, value" + ROWS, row -> options.put(row.getString(1), row.getString(2)));
    return new Declared(options);
  }

  /**
   * Adds keys for a catalog's live tables, which are given as {@code schema.table}. Either name may
   * itself have a dot.
   */
  public Declared withKeys(Db catalog, Map<String, List<String>> keys) throws SQLException {
    SortedMap<String, String> more = new TreeMap<>(options);
    catalog.forEach(
        "SELECT schema_name, table_name FROM ducklake_table AS t JOIN ducklake_schema USING (schema_id) WHERE t.end_snapshot IS NULL",
        row -> {
          List<String> key = keys.get(row.getString(1) + "." + row.getString(2));
          if (key != null) {
            more.put(KEY + suffix(row.getString(1), row.getString(2)), quote(key));
          }
        });
    return new Declared(more);
  }

  /** Replaces the declarations of a private catalog with these. */
  public void writeTo(Catalog catalog) throws SQLException {
    catalog.execute("DELETE" + ROWS);
    for (Map.Entry<String, String> option : options.entrySet()) {
      catalog.execute(
          "INSERT INTO ducklake_metadata (key, value) VALUES (?, ?)",
          option.getKey(),
          option.getValue());
    }
  }

  /** Gives a private catalog the declarations of the one that it continues. */
  public static void carryOver(Catalog from, Catalog to) throws SQLException {
    Declared declared = read(from);
    if (!declared.tables().isEmpty()) {
      declared = Renames.follow(declared, definitionsOf(from), definitionsOf(to));
    }
    declared.writeTo(to);
  }

  private static LakeState definitionsOf(Catalog catalog) throws SQLException {
    return DefinitionReader.read(catalog, "").state();
  }

  /** Lets the declarations of a merged state follow the renames that one side has not seen. */
  public static void followRenames(LakeState side, LakeState merged) {
    Declared followed = Renames.follow(of(merged), side, merged);
    merged.settings().keySet().removeIf(Declared::isDeclaration);
    followed.options.forEach((key, value) -> merged.settings().put(Setting.option(key), value));
  }

  public static boolean isDeclaration(Setting setting) {
    return setting.kind() == Setting.Kind.OPTION
        && setting.owner().isEmpty()
        && setting.key().startsWith(PREFIX);
  }

  /** The table that an option is about, such as {@code main.towns}. */
  public static Optional<String> tableOf(String option) {
    return Optional.of(option)
        .filter(Declared::isOfTable)
        .map(key -> String.join(".", unquote(key)));
  }

  /** An option as the TOML calls it, such as {@code key} or {@code checks.latitude}. */
  public static String nameOf(String option) {
    if (isOfTable(option)) {
      return option.substring(PREFIX.length(), option.indexOf('.', PREFIX.length()));
    }
    return option.substring(PREFIX.length()).replaceFirst("^(check|warning)\\.", "$1s.");
  }

  private static boolean isOfTable(String option) {
    return OF_TABLE.stream().anyMatch(option::startsWith) && unquote(option).size() == 2;
  }

  /** The part of an option's key that names its table. */
  static String suffix(String schema, String table) {
    return identifier(Named.fold(schema)) + "." + identifier(Named.fold(table));
  }

  static String suffix(LakeState state, String uuid) {
    LakeState.Name name = requireNonNull(state.tables().get(uuid));
    return suffix(state.schemaOf(name), name.name());
  }

  static String quote(List<String> names) {
    return names.stream().map(Sql::identifier).collect(joining(","));
  }

  static List<String> unquote(String names) {
    return QUOTED
        .matcher(names)
        .results()
        .map(name -> name.group(1).replace("\"\"", "\""))
        .toList();
  }

  /** The names of a live table's key columns; none if it has no key. */
  public static List<String> keyOf(LakeState state, String uuid) {
    return unquote(state.settings().getOrDefault(Setting.option(KEY + suffix(state, uuid)), ""));
  }

  @Override
  public List<String> keyOf(Named table) {
    return unquote(options.getOrDefault(KEY + suffix(table.schema(), table.name()), ""));
  }

  /**
   * The declarations of an earlier state that a later one drops or changes, under the later one's
   * names. Warnings bind nobody.
   */
  public static Declared removed(LakeState before, LakeState after) {
    SortedMap<String, String> options =
        new TreeMap<>(Renames.follow(of(before), before, after).options);
    options.entrySet().removeAll(of(after).options.entrySet());
    options.keySet().removeIf(option -> option.startsWith(WARNING));
    return new Declared(options);
  }

  /** Whether a rebuild of a live table must keep its new files. */
  public boolean storesFiles(Named table) {
    return options.containsKey(STORE + suffix(table.schema(), table.name()));
  }

  private Optional<String> text(String name) {
    return Optional.ofNullable(options.get(PREFIX + name));
  }

  @Override
  public Optional<IcebergRules> iceberg() {
    return Optional.ofNullable(options.get(ICEBERG_BRANCHES))
        .map(
            names ->
                new IcebergRules(unquote(names), Optional.ofNullable(options.get(ICEBERG_BASE))));
  }

  @Override
  public Optional<String> title() {
    return text("title");
  }

  @Override
  public Optional<String> description() {
    return text("description");
  }

  @Override
  public Optional<String> license() {
    return text("license");
  }

  @Override
  public Optional<String> source() {
    return text("source");
  }

  /** Whether a version has anything to pass: a key, a query or a ban on breaking changes. */
  public boolean hasChecks() {
    return !checks().isEmpty()
        || !warnings().isEmpty()
        || !allowsBreaking()
        || tables().stream().anyMatch(table -> !table.key().isEmpty());
  }

  @Override
  public boolean allowsBreaking() {
    return !options.containsKey(ALLOW_BREAKING);
  }

  @Override
  public List<TableRules> tables() {
    return options.keySet().stream()
        .filter(Declared::isOfTable)
        .map(Declared::unquote)
        .distinct()
        .map(
            name -> {
              String table = suffix(name.get(0), name.get(1));
              return new TableRules(
                  name.get(0),
                  name.get(1),
                  unquote(options.getOrDefault(KEY + table, "")),
                  options.containsKey(STORE + table),
                  mergeRule(table));
            })
        .toList();
  }

  @Override
  public Map<String, String> checks() {
    return below(CHECK);
  }

  @Override
  public Map<String, String> warnings() {
    return below(WARNING);
  }

  @Override
  public Map<String, String> retention() {
    return below(RETENTION);
  }

  private Map<String, String> below(String prefix) {
    Map<String, String> found = new TreeMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            found.put(key.substring(prefix.length()), value);
          }
        });
    return found;
  }

  public Optional<MergeRule> mergeRuleOf(Named table) {
    return mergeRule(suffix(table.schema(), table.name()));
  }

  private Optional<MergeRule> mergeRule(String suffix) {
    return Stream.of(MergeRule.values())
        .filter(rule -> rule.name().equalsIgnoreCase(options.get(MERGE + suffix)))
        .findFirst();
  }

  @Override
  public List<String> ignore() {
    return unquote(options.getOrDefault(IGNORE, ""));
  }

  /** Whether a schema is never published. {@code main} itself always is. */
  public boolean ignores(String schema) {
    return !Named.fold(schema).equals("main")
        && ignore().stream().anyMatch(pattern -> fits(pattern, schema));
  }

  public boolean ignores(String schema, String name) {
    return ignores(schema)
        || ignore().stream()
            .anyMatch(
                pattern ->
                    fits(pattern.contains(".") ? pattern : "main." + pattern, schema + "." + name));
  }

  private static boolean fits(String pattern, String name) {
    return FilenameUtils.wildcardMatch(Named.fold(name), Named.fold(pattern));
  }

  @Override
  public String toToml() {
    return TomlText.print(this);
  }
}
