package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.*;
import dev.fdl.CheckoutOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.Duck;
import java.nio.file.Path;
import java.util.*;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;

/** One of the two working catalogs of a {@link Trial}. DuckDB keeps it attached throughout. */
final class Side {
  final Path work;
  final Path data;
  final Map<TableHistory, RandomWriter> writers = new LinkedHashMap<>();

  /** What some of the catalog's snapshots must go on holding. */
  final TreeMap<Long, Map<TableHistory, Model>> past = new TreeMap<>();

  int round;
  private final String name;
  private final Session session;
  private String attach;

  Side(String name, Path folder, Session session, List<TableHistory> histories) {
    this.name = name;
    this.work = folder.resolve(name + ".sqlite");
    this.data = folder.resolve("repo/data");
    this.session = session;
    histories.forEach(history -> writers.put(history, new RandomWriter(history, this)));
  }

  void checkout(Repo repo, String branch) {
    attach =
        repo.checkout(work, CheckoutOptions.of(Revision.of(branch)))
            .attach()
            .replace(" AS lake", " AS " + name);
    attachAnew();
  }

  void attachAnew() {
    detach();
    session.using("memory").run(attach);
  }

  void detach() {
    session.using("memory").run("DETACH DATABASE IF EXISTS " + name);
  }

  /** DuckLake's functions take {@code '@'} for this catalog. */
  void sql(String statement) {
    note(statement);
    use().run(statement.replace("'@'", "'" + name + "'"));
  }

  /**
   * Takes one step in each table. Steps share a transaction where they can, since commits take most
   * of the time.
   */
  void step(Function<TableHistory, Optional<RandomWriter.Step>> next) {
    List<RandomWriter.Step> steps =
        writers.keySet().stream()
            .filter(history -> !history.ended)
            .flatMap(history -> next.apply(history).stream())
            .toList();
    use().run("BEGIN");
    steps.stream().filter(RandomWriter.Step::inTransaction).forEach(step -> step.run().run());
    use().run("COMMIT");
    steps.stream().filter(step -> !step.inTransaction()).forEach(step -> step.run().run());
  }

  void note(String step) {
    session.note(name, step);
  }

  Map<TableHistory, Model> models() {
    Map<TableHistory, Model> models = new LinkedHashMap<>();
    writers.forEach((history, writer) -> models.put(history, writer.model));
    return models;
  }

  void expect(Map<TableHistory, Model> models) {
    models.forEach((history, model) -> writers.get(history).model = model);
  }

  /** Takes on what the other's catalog holds, as a checkout or a pull does. */
  void follow(Side other) {
    expect(other.models());
    past.clear();
    past.putAll(other.past);
  }

  void rememberSnapshot() {
    past.put(Long.parseLong(use().one("FROM ducklake_current_snapshot('" + name + "')")), models());
  }

  void expireOldest() {
    if (past.size() > 1) {
      sql(
          "CALL ducklake_expire_snapshots('@', versions => ["
              + past.pollFirstEntry().getKey()
              + "])");
    }
  }

  /** For a catalog that fdl has just written from a version, so that its statistics are true. */
  void check() {
    check(true);
  }

  /**
   * Filters are left out, since DuckLake may have written false statistics for uncommitted work.
   */
  void checkRows() {
    check(false);
  }

  /** Reads a version that holds this side's work, as an analyst does. */
  void checkPublished(Repo repo, Version version) {
    detach();
    session.using("memory").run(repo.attach(version, name));
    check();
  }

  private void check(boolean withFilters) {
    note("-- check");
    List<String> names = tables();
    models()
        .forEach(
            (history, model) -> {
              if (!history.ended) {
                assertThat(names.stream().filter(history::isNamed))
                    .as(history.name)
                    .containsExactlyElementsOf(model.exists() ? List.of(model.name()) : List.of());
                if (model.exists() && withFilters) {
                  ModelCheck.current(use(), model, history.random);
                } else if (model.exists()) {
                  ModelCheck.rows(use(), model, "");
                }
              }
            });
  }

  /** For a merge that gave the chosen side more than the model can foretell. */
  void checkSettled(TableHistory history, List<ModelMerge> steps) {
    note("-- check what was settled of " + history.name);
    List<String> names = tables().stream().filter(history::isNamed).toList();
    assertThat(names).hasSizeLessThan(2);
    new SettledCheck(steps)
        .check(
            history.name, names.stream().findFirst().map(table -> ModelCheck.read(use(), table)));
  }

  private List<String> tables() {
    return use().rows("SHOW TABLES").stream().map(row -> row.get(0)).toList();
  }

  /** One, since each costs a load of its schema. */
  void checkPast(Random random) {
    if (writers.keySet().stream().anyMatch(history -> history.hadBuckets)) {
      past.keySet()
          .retainAll(
              use().rows("SELECT snapshot_id FROM ducklake_snapshots('" + name + "')").stream()
                  .map(row -> Long.valueOf(row.get(0)))
                  .toList());
    }
    if (!past.isEmpty()) {
      long id = List.copyOf(past.keySet()).get(random.nextInt(past.size()));
      note("-- check snapshot " + id);
      past.get(id)
          .forEach(
              (history, model) -> {
                if (!history.ended && model.exists()) {
                  ModelCheck.rows(use(), model, " AT (VERSION => " + id + ")");
                }
              });
    }
  }

  Duck use() {
    return session.using(name);
  }
}
