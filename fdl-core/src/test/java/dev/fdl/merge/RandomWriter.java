package dev.fdl.merge;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.sql.Sql;
import dev.fdl.merge.Model.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * Runs random SQL on one table of one working catalog, and keeps a model of what that should leave.
 */
final class RandomWriter {
  /** What to do next. DuckLake's calls cannot share a transaction. */
  record Step(boolean inTransaction, Runnable run) {}

  /** Odd values by type. From the third on, they have look-alikes that SQL calls equal. */
  private static final Map<String, List<String>> ODD =
      new TreeMap<>(
          Map.of(
              "DOUBLE", List.of("-0.0", "nan", "0.0"),
              "INTERVAL", List.of("1 month", "1 day", "30 days", "720:00:00"),
              "DOUBLE[]", List.of("[-0.0]", "[nan, NULL]", "[0.0]", "[]"),
              "MAP(VARCHAR, INTERVAL)", List.of("{a=1 month}", "{a=NULL}", "{a=30 days}", "{}"),
              "STRUCT(d DOUBLE, i INTERVAL[])",
                  List.of(
                      "{'d': 0.0, 'i': [1 month]}",
                      "{'d': NULL, 'i': NULL}",
                      "{'d': -0.0, 'i': [1 month]}",
                      "{'d': 0.0, 'i': [30 days]}")));

  private final TableHistory history;
  private final Random random;
  private final LongSupplier numbers;
  private final Side side;
  private final Set<String> addedColumns = new HashSet<>();
  Model model = Model.NONE;

  RandomWriter(TableHistory history, Side side) {
    this.history = history;
    this.random = history.random;
    this.numbers = history.numbers::incrementAndGet;
    this.side = side;
  }

  void create() {
    Map<String, Field> fields = new TreeMap<>();
    new TreeMap<>(
            Map.of(
                "u",
                "BIGINT",
                "k",
                "INTEGER",
                "s",
                "VARCHAR",
                "v",
                "INTEGER",
                "o",
                any(List.copyOf(ODD.keySet()))))
        .forEach(
            (key, type) ->
                fields.put(key, new Field(key, history.columnName(key), type, null, false)));
    model =
        new Model(
            history.name,
            numbers.getAsLong(),
            history.keyed,
            fields,
            Model.Layout.PLAIN,
            Map.of(),
            Set.of(),
            Map.of());
    sql(
        "CREATE TABLE $ "
            + tuple(
                fields.values().stream()
                    .map(field -> field.quoted() + " " + field.type())
                    .toList()));
    if (random.nextInt(5) == 0) {
      partition(random.nextBoolean() ? "k" : "bucket(2, k)");
    }
  }

  Step next() {
    int dice = random.nextInt(45);
    return switch (dice) {
      case 0, 1, 2 -> new Step(false, this::compact);
      case 3, 4 -> new Step(false, this::rewrite);
      case 5 -> new Step(false, this::addFile);
      case 6 -> new Step(false, random.nextInt(3) == 0 ? this::toggleNotNull : this::insert);
      case 7, 8, 9, 10 -> new Step(true, this::insert);
      case 11, 12, 13, 14 -> new Step(true, this::delete);
      case 15, 16, 17 -> new Step(true, this::upsert);
      case 18, 19 -> new Step(true, this::reinsert);
      case 20 -> new Step(true, this::insertAndUpdate);
      case 21, 22, 23, 24, 25 -> new Step(true, history.rebuilds ? this::rebuild : this::alter);
      case 26, 27, 28 -> new Step(true, this::alter);
      case 29, 30 -> new Step(true, this::alterBetweenWrites);
      case 31 -> new Step(true, this::repartition);
      case 32, 33 -> new Step(true, this::insertNulls);
      default -> new Step(true, this::update);
    };
  }

  void insert() {
    insert(newRows());
  }

  private void insert(List<Map<String, String>> rows) {
    sql("INSERT INTO $ BY NAME " + select(rows, model.fields().values()));
    add(rows);
  }

  /** Writes a file in which one column is all null. */
  void insertNulls() {
    List<Map<String, String>> rows = newRows();
    Field field = anyField();
    if (!field.notNull()) {
      rows.forEach(row -> row.put(field.key(), null));
    }
    insert(rows);
  }

  private void alterBetweenWrites() {
    if (random.nextBoolean()) {
      insert();
    } else {
      update();
    }
    boolean wasPartitioned = !model.layout().partition().isEmpty();
    alter();
    // DuckDB itself crashes on an insert in the transaction that ended a partitioning.
    if (model.exists() && !(wasPartitioned && model.layout().partition().isEmpty())) {
      insert();
    }
  }

  /** DuckLake gives such rows ids that any other transaction may use too. */
  private void insertAndUpdate() {
    List<Map<String, String>> rows = newRows();
    insert(rows);
    update(List.of(rows.get(0).get("u")));
    model =
        model.losing(
            idsOf(List.of(rows.get(0).get("u"))), "inserted and updated in one transaction");
  }

  /** The file has no field ids, and its own order of columns, so it needs a name mapping. */
  private void addFile() {
    if (!model.layout().partition().isEmpty()
        || model.fields().values().stream().anyMatch(field -> field.type().contains("INTERVAL"))) {
      insert();
      return;
    }
    List<Map<String, String>> rows = newRows();
    List<Field> fields = new ArrayList<>(model.fields().values());
    Collections.shuffle(fields, random);
    String file =
        Sql.literal(
            side.data.resolve(history.name + "-" + numbers.getAsLong() + ".parquet").toString());
    sql("COPY (%s) TO %s".formatted(select(rows, fields), file));
    sql("CALL ducklake_add_data_files('@', '$', " + file + ")");
    add(rows);
  }

  void delete() {
    delete(someKeys());
  }

  private void delete(List<String> keys) {
    sql("DELETE FROM $ WHERE u IN " + tuple(keys));
    Map<Long, Map<String, String>> rows = new TreeMap<>(model.rows());
    idsOf(keys).forEach(rows::remove);
    model = model.withRows(rows);
  }

  /** Only a key makes it the same row. */
  private void reinsert() {
    List<String> key = someKeys().subList(0, 1);
    Map<String, String> row =
        new HashMap<>(
            idsOf(key).stream()
                .findFirst()
                .map(model.rows()::get)
                .orElseGet(() -> newRows().get(0)));
    if (!model.keyed() || random.nextBoolean()) {
      row.put("v", String.valueOf(1000 + numbers.getAsLong()));
    }
    delete(key);
    insert(List.of(row));
  }

  void update() {
    List<String> keys = someKeys();
    if (random.nextInt(12) > 0) {
      update(keys);
      return;
    }
    String key = String.valueOf(1000 + numbers.getAsLong());
    sql("UPDATE $ SET u = %s WHERE u = %s".formatted(key, keys.get(0)));
    set(keys.subList(0, 1), "u", key);
  }

  private void update(List<String> keys) {
    Field field = anyField();
    String value = newValue(field, random);
    sql(
        "UPDATE $ SET %s = %s WHERE u IN %s"
            .formatted(field.quoted(), field.literal(value), tuple(keys)));
    set(keys, field.key(), value);
    adoptLookAlikes();
  }

  private void upsert() {
    List<Map<String, String>> fresh = newRows();
    List<Map<String, String>> source = new ArrayList<>(fresh);
    Field field = anyField();
    String key = someKeys().get(0);
    if (!idsOf(List.of(key)).isEmpty()) {
      source.add(newRow(key, random));
      set(List.of(key), field.key(), source.get(fresh.size()).get(field.key()));
    }
    sql(
        "MERGE INTO $ USING (%s) AS new USING (u) WHEN MATCHED THEN UPDATE SET %s = new.%2$s WHEN NOT MATCHED THEN INSERT BY NAME"
            .formatted(select(source, model.fields().values()), field.quoted()));
    add(fresh);
  }

  /** DuckDB itself may store one look-alike for another, which is then the writer's own edit. */
  private void adoptLookAlikes() {
    if (!history.lookAlikes || !model.fields().containsKey("o")) {
      return;
    }
    String odd = model.fields().get("o").name();
    List<Map<String, String>> stored = ModelCheck.read(side.use(), model.name());
    Map<Long, Map<String, String>> rows = new TreeMap<>(model.rows());
    for (long id :
        rows.keySet().stream().filter(id -> !stored.remove(model.shown(rows.get(id)))).toList()) {
      Map<String, String> shown = model.shown(rows.get(id));
      shown.remove(odd);
      Map<String, String> twin =
          stored.stream()
              .filter(row -> row.entrySet().containsAll(shown.entrySet()))
              .findFirst()
              .orElseThrow();
      stored.remove(twin);
      Map<String, String> row = new HashMap<>(rows.get(id));
      row.put("o", twin.get(odd));
      rows.put(id, row);
      model = model.losing(rows.keySet(), "DuckDB stored a look-alike");
    }
    model = model.withRows(rows);
  }

  private void rebuild() {
    if (random.nextInt(6) == 0) {
      model = model.with("s", null);
    }
    List<String> columns =
        new ArrayList<>(model.fields().values().stream().map(Field::quoted).toList());
    Collections.shuffle(columns, random);
    String gone = random.nextInt(3) == 0 ? someKeys().get(0) : "-1";
    String query = "SELECT %s FROM $ WHERE u <> %s".formatted(String.join(", ", columns), gone);
    if (random.nextBoolean()) {
      sql("CREATE OR REPLACE TABLE $ AS " + query);
    } else {
      sql("CREATE TABLE $_new AS " + query);
      sql("DROP TABLE $");
      sql("ALTER TABLE $_new RENAME TO $");
    }
    List<Map<String, String>> rows =
        model.rows().values().stream().filter(row -> !row.get("u").equals(gone)).toList();
    model =
        model.named(model.name(), numbers.getAsLong()).with(Model.Layout.PLAIN).withRows(Map.of());
    add(rows);
    adoptLookAlikes();
  }

  void compact() {
    boolean hidesIds =
        model.fields().values().stream().anyMatch(field -> field.name().equals("rowid"));
    String ids = "SELECT list((u, rowid) ORDER BY u, rowid)::VARCHAR FROM " + model.name();
    String before = model.keyed() ? "" : side.use().one(ids);
    sql("CALL ducklake_merge_adjacent_files('@', '$')");
    if (!model.keyed() && (hidesIds || !Objects.equals(before, side.use().one(ids)))) {
      side.note("-- that lost ids of " + model.name());
      model = model.losing(model.rows().keySet(), "DuckLake's compaction lost ids");
    }
    Model written = model;
    adoptLookAlikes();
    if (!model.rows().equals(written.rows())) {
      // The merged file serves the earlier snapshots too, so DuckLake has changed those as well.
      side.note("-- that changed look-alikes of " + model.name());
      side.past
          .values()
          .forEach(
              models ->
                  models.keySet().removeIf(history -> side.writers.get(history).equals(this)));
    }
  }

  void rewrite() {
    if (history.lostAColumn && model.layout().sorted()) {
      // DuckLake's own call can end in an internal error here, so no writer has this history.
      return;
    }
    sql("CALL ducklake_rewrite_data_files('@', '$', delete_threshold => 0.01)");
    adoptLookAlikes();
  }

  /**
   * A rebuild keeps no defaults, and matches columns by name. So tables that may be rebuilt have
   * neither those nor renames.
   */
  private void alter() {
    Field field = anyField();
    Field v = model.fields().get("v");
    int dice = random.nextInt(history.rebuilds ? 12 : 16);
    switch (dice) {
      case 0, 1, 2, 3, 4 -> addColumn();
      case 5, 6, 7 -> {
        if (!field.key().matches("k|v")) {
          history.lostAColumn = true;
          alter("DROP COLUMN " + field.quoted(), model.with(field.key(), null));
        }
      }
      case 8 -> {
        if (v.type().equals("INTEGER")) {
          alter(
              "ALTER " + v.quoted() + " SET TYPE BIGINT",
              model.with("v", new Field("v", v.name(), "BIGINT", null, v.notNull())));
        }
      }
      case 9 -> repartition();
      case 10 -> {
        history.wasSorted = true;
        alter(
            model.layout().sorted() ? "RESET SORTED BY" : "SET SORTED BY (u DESC)",
            model.with(new Model.Layout(model.layout().partition(), !model.layout().sorted())));
      }
      case 11 -> {
        sql("DROP TABLE $");
        model = Model.NONE;
      }
      case 12 -> {
        String name = history.name + "_" + numbers.getAsLong();
        alter("RENAME TO " + name, model.named(name, model.origin()));
      }
      default -> {
        String name = history.columnName(field.key() + "_" + numbers.getAsLong());
        if (field.key().length() == 1) {
          alter(
              "RENAME " + field.quoted() + " TO " + Sql.identifier(name),
              model.with(
                  field.key(), new Field(field.key(), name, field.type(), null, field.notNull())));
        }
      }
    }
  }

  /** Both sides pick from the same few names. */
  private void addColumn() {
    boolean withDefault = random.nextBoolean();
    String plain = (withDefault ? "d" : "c") + side.round;
    String name = history.columnName(plain);
    String type = random.nextInt(8) == 0 ? "VARCHAR" : "INTEGER";
    String initial = withDefault && !history.rebuilds ? "7" : null;
    if (addedColumns.add(name)) {
      alter(
          "ADD COLUMN "
              + Sql.identifier(name)
              + " "
              + type
              + (initial == null ? "" : " DEFAULT " + initial),
          model.with(plain + type, new Field(plain + type, name, type, initial, false)));
    }
  }

  private void toggleNotNull() {
    Field v = model.fields().get("v");
    try {
      if (!history.rebuilds) {
        alter(
            "ALTER " + v.quoted() + (v.notNull() ? " DROP" : " SET") + " NOT NULL",
            model.with("v", new Field("v", v.name(), v.type(), null, !v.notNull())));
      }
    } catch (IllegalStateException refused) {
      // DuckLake goes by statistics, which also count deleted rows, and may be absent.
      assertThat(refused).hasMessageContaining("Cannot SET NOT NULL");
    }
  }

  private void repartition() {
    List<String> specs = new ArrayList<>(List.of("", "k", "bucket(2, k)", "bucket(3, k)"));
    specs.remove(model.layout().partition());
    partition(any(specs));
  }

  private void partition(String spec) {
    history.hadBuckets |= spec.startsWith("bucket");
    String named = spec.replaceFirst("\\bk\\b", model.fields().get("k").quoted());
    alter(
        spec.isEmpty() ? "RESET PARTITIONED BY" : "SET PARTITIONED BY (" + named + ")",
        model.with(new Model.Layout(spec, model.layout().sorted())));
  }

  private void alter(String action, Model result) {
    sql("ALTER TABLE $ " + action);
    model = result.written(numbers.getAsLong());
  }

  private void sql(String statement) {
    side.sql(statement.replace("'$'", "'" + model.name() + "'").replace(" $", " " + model.name()));
    model = model.written(numbers.getAsLong());
  }

  /**
   * Both sides pick from the same few keys, and often give them the same values. With no key, a row
   * may come twice.
   */
  private List<Map<String, String>> newRows() {
    List<Map<String, String>> rows = new ArrayList<>();
    long key = side.round * 100L + random.nextInt(8);
    for (int left = side.round == 0 ? 3 : 1 + random.nextInt(2); left > 0; left--) {
      do {
        key++;
      } while (!idsOf(List.of(String.valueOf(key))).isEmpty());
      rows.add(newRow(String.valueOf(key), random.nextBoolean() ? random : new Random(key * 7919)));
    }
    if (!model.keyed() && random.nextInt(8) == 0) {
      rows.add(rows.get(rows.size() - 1));
    }
    return rows;
  }

  private Map<String, String> newRow(String key, Random source) {
    Map<String, String> row = new HashMap<>();
    model
        .fields()
        .forEach((name, field) -> row.put(name, name.equals("u") ? key : newValue(field, source)));
    return row;
  }

  /**
   * Few values, so that the sides often agree. They spread out as time passes, beyond the old
   * bounds.
   */
  private String newValue(Field field, Random source) {
    if (field.key().equals("k")) {
      return String.valueOf(source.nextInt(2));
    } else if (!field.notNull() && source.nextInt(8) == 0) {
      return null;
    } else if (ODD.containsKey(field.type())) {
      return ODD.get(field.type())
          .get(source.nextInt(history.lookAlikes ? ODD.get(field.type()).size() : 2));
    }
    long value = (source.nextInt(4) - 2) * (side.round * 10L + 1);
    return field.type().equals("VARCHAR")
        ? "s" + value + List.of("\0x", Model.LONG, "", "", "", "").get(source.nextInt(6))
        : String.valueOf(field.type().equals("BIGINT") ? value << 32 : value);
  }

  private void add(List<Map<String, String>> added) {
    Map<Long, Map<String, String>> rows = new TreeMap<>(model.rows());
    added.forEach(
        row -> rows.put(model.keyed() ? Long.parseLong(row.get("u")) : numbers.getAsLong(), row));
    model = model.withRows(rows);
  }

  private void set(List<String> keys, String column, String value) {
    Map<Long, Map<String, String>> rows = new TreeMap<>(model.rows());
    for (long id : idsOf(keys)) {
      Map<String, String> row = new HashMap<>(rows.remove(id));
      row.put(column, value);
      rows.put(model.keyed() ? Long.parseLong(row.get("u")) : id, row);
    }
    model = model.withRows(rows);
  }

  private List<Long> idsOf(List<String> keys) {
    return model.rows().keySet().stream()
        .filter(id -> keys.contains(model.rows().get(id).get("u")))
        .toList();
  }

  /** Neighbours, which are often a whole file. */
  private List<String> someKeys() {
    List<String> keys = model.rows().values().stream().map(row -> row.get("u")).distinct().toList();
    if (keys.isEmpty()) {
      return List.of("0");
    }
    int first = random.nextInt(keys.size());
    return keys.subList(first, Math.min(keys.size(), first + (random.nextInt(3) == 0 ? 3 : 1)));
  }

  private Field anyField() {
    return any(model.fields().values().stream().filter(field -> !field.key().equals("u")).toList());
  }

  private static String select(List<Map<String, String>> rows, Collection<Field> fields) {
    return "FROM (VALUES %s) AS new%s"
        .formatted(
            rows.stream()
                .map(
                    row ->
                        tuple(fields.stream().map(field -> field.literal(field.of(row))).toList()))
                .collect(joining(", ")),
            tuple(fields.stream().map(Field::quoted).toList()));
  }

  private <T> T any(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private static String tuple(List<String> items) {
    return "(" + String.join(", ", items) + ")";
  }
}
