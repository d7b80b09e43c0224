package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Resolution;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.merge.ModelMerge.Winner;
import dev.fdl.merge.RandomWriter.Step;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One lake of {@link DifferentialTest}, with a table for each history: two sides work apart,
 * combine, and work on.
 */
final class Trial implements AutoCloseable {
  private enum Way {
    MERGE,
    REBASE,
    CROSSED,
    REPEATED,
    PULL;

    boolean branches() {
      return this != REBASE && this != PULL;
    }
  }

  private final Map<Version, Map<TableHistory, Model>> published = new LinkedHashMap<>();
  private final List<TableHistory> histories;

  private final Random random;
  private final Path root;
  private final Repo repo;
  private final Way way;
  private final Side theirs;
  private final Side ours;

  Trial(long lake, List<TableHistory> histories, Path folder, Session session) throws IOException {
    this.histories = histories;

    this.random = new Random(new SplittableRandom(~lake).nextLong());
    this.way = Way.values()[(int) (lake % Way.values().length)];
    this.root = folder.resolve("repo");
    this.repo = Repo.init(TestLake.store(root), TestLake.options());
    Files.createDirectories(root.resolve("data"));
    this.theirs = new Side("theirs", folder, session, histories);
    this.ours = new Side("ours", folder, session, histories);
  }

  void run() {
    start();
    // Crossed merges have two best bases only from their second round on.
    int rounds =
        way == Way.CROSSED || way == Way.REPEATED
            ? 2 + random.nextInt(5) / 4
            : 1 + random.nextInt(4) / 3;
    for (int round = 1; round <= rounds; round++) {
      if (round > 1 && random.nextInt(8) == 0) {
        revert(theirs, "main");
        if (way.branches() && random.nextBoolean()) {
          revert(ours, "dev");
        }
      }
      work(theirs, round);
      Version theirTip = commit(theirs);
      work(ours, round);
      if (way.branches()) {
        merge(theirTip, commit(ours), round == rounds);
      } else {
        carryOver(round, round == rounds);
      }
    }
    // Some faults show only once the result has been written to.
    boolean writesOn = random.nextInt(3) == 0;
    if (writesOn) {
      stepEach(ours, writer -> new Step(true, writer::update));
      stepEach(ours, writer -> new Step(false, writer::compact));
      ours.sql("CREATE VIEW last AS SELECT 0");
    } else if (random.nextBoolean()) {
      ours.checkPast(random);
    }
    if (writesOn || way == Way.PULL) {
      ours.checkPublished(repo, commit(ours));
    }
  }

  private void start() {
    theirs.checkout(repo, "main");
    theirs.step(history -> Optional.of(new Step(true, theirs.writers.get(history)::create)));
    theirs.step(
        history ->
            Optional.of(theirs.writers.get(history))
                .map(
                    writer ->
                        new Step(
                            true,
                            history.random.nextInt(6) == 0 ? writer::insertNulls : writer::insert))
                .filter(step -> history.random.nextInt(16) > 0));
    theirs.step(
        history ->
            Optional.of(new Step(true, theirs.writers.get(history)::insert))
                .filter(step -> history.random.nextBoolean()));
    theirs.step(
        history ->
            Optional.of(theirs.writers.get(history).next())
                .filter(step -> history.random.nextInt(3) == 0));
    repo.declare(
        theirs.work,
        theirs.models().values().stream()
            .filter(Model::keyed)
            .map(model -> "tables." + model.name() + ".key = ['u']\n")
            .reduce(String::concat)
            .orElse("none = true"));
    theirs.rememberSnapshot();
    commit(theirs);
    if (way.branches()) {
      repo.createRef(Ref.Kind.BRANCH, "dev", Revision.head());
    }
    ours.checkout(repo, way.branches() ? "dev" : "main");
    ours.follow(theirs);
    theirs.models().forEach((history, model) -> history.base = model);
  }

  private static void stepEach(Side side, Function<RandomWriter, Step> step) {
    side.step(
        history ->
            Optional.of(side.writers.get(history))
                .filter(writer -> writer.model.exists())
                .map(step));
  }

  private void work(Side side, int round) {
    side.round = round;
    for (int steps = 0; steps < 3; steps++) {
      side.step(
          history ->
              Optional.of(side.writers.get(history))
                  .filter(writer -> writer.model.exists() && history.random.nextInt(4) > 0)
                  .map(RandomWriter::next));
    }
    if (random.nextInt(8) == 0) {
      side.expireOldest();
    }
    // There must be something to commit.
    side.sql("CREATE VIEW view" + random.nextInt(Integer.MAX_VALUE) + " AS SELECT " + round);
    side.rememberSnapshot();
  }

  private void revert(Side side, String branch) {
    Version old = List.copyOf(published.keySet()).get(random.nextInt(published.size()));
    side.note("-- revert to " + old.message());
    if (repo.revert(RevertOptions.to(Revision.of(old.id())).withBranch(branch)).isPresent()) {
      repo.pull(side.work);
      side.models()
          .forEach((history, model) -> history.noteRevert(model, published.get(old).get(history)));
      side.expect(published.get(old));
      side.past.clear();
      side.check();
    }
  }

  private void merge(Version theirTip, Version ourTip, boolean last) {
    Map<TableHistory, Model> their = theirs.models();
    Map<TableHistory, Model> our = ours.models();
    merge(ours, Revision.of(theirTip.id()), their);
    their.forEach(
        (history, model) -> {
          if (way != Way.CROSSED) {
            history.base = model;
          }
        });
    if (way == Way.CROSSED && !last) {
      merge(theirs, Revision.of(ourTip.id()), our);
      for (TableHistory history : histories) {
        Optional<Model> base =
            new ModelMerge(history.base, our.get(history), their.get(history), false, Winner.BASE)
                .result;
        history.ended |= base.isEmpty();
        history.base = base.orElse(Model.NONE);
      }
    } else if (way != Way.CROSSED && random.nextInt(3) == 0) {
      merge(theirs, Revision.of("dev"), ours.models());
      ours.models().forEach((history, model) -> history.base = model);
    }
  }

  private void merge(Side side, Revision source, Map<TableHistory, Model> incoming) {
    Map<TableHistory, Model> onto = side.models();
    combine(
        side,
        resolution -> repo.merge(side.work, MergeOptions.of(source).withResolution(resolution)),
        (history, chosen) ->
            List.of(
                new ModelMerge(
                    history.base,
                    onto.get(history),
                    incoming.get(history),
                    false,
                    chosen == Resolution.Side.THEIRS ? Winner.INCOMING : Winner.ONTO)));
  }

  private void carryOver(int round, boolean last) {
    List<Map<TableHistory, Model>> commits = new ArrayList<>(List.of(ours.models()));
    if (random.nextInt(5) == 0) {
      ours.note("-- commit without a push");
      commitWork(CommitOptions.of("waiting").withoutPush());
      work(ours, round);
      commits.add(ours.models());
    }
    if (way == Way.REBASE) {
      // Apart from the push, since a commit may have to rewrite files even if that then conflicts.
      commitWork(CommitOptions.of("rebased").withoutPush());
    }
    ours.follow(theirs);
    combine(
        ours,
        resolution -> {
          if (way == Way.PULL) {
            repo.pull(ours.work, resolution);
          } else {
            repo.push(
                ours.work, PushOptions.defaults().withRebase(true).withResolution(resolution));
          }
        },
        (history, chosen) -> {
          List<ModelMerge> steps = new ArrayList<>();
          Model base = history.base;
          Model onto = theirs.writers.get(history).model;
          for (Map<TableHistory, Model> commit : commits) {
            steps.add(
                new ModelMerge(
                    base,
                    onto,
                    commit.get(history),
                    chosen == null,
                    chosen == Resolution.Side.THEIRS ? Winner.ONTO : Winner.INCOMING));
            base = commit.get(history);
            onto = steps.get(steps.size() - 1).result.orElse(onto);
          }
          return steps;
        });
    if (!last) {
      commitWork(CommitOptions.of("pulled"));
      theirs.note("-- pull");
      repo.pull(theirs.work);
      theirs.expect(ours.models());
      theirs.check();
      ours.models().forEach((history, model) -> history.base = model);
    }
  }

  /**
   * Chooses a side for each table that fdl refuses, and for no other. {@code rules} takes null if
   * there is no choice.
   */
  private void combine(
      Side side,
      Consumer<Resolution> call,
      BiFunction<TableHistory, Resolution.Side, List<ModelMerge>> rules) {
    side.note("-- " + way);
    Map<TableHistory, Resolution.Side> chosen = new HashMap<>();
    Set<TableHistory> takenWhole = new HashSet<>();
    Resolution resolution = Resolution.none();
    for (List<Conflict> found = attempt(side, call, resolution);
        !found.isEmpty();
        found = attempt(side, call, resolution)) {
      Resolution tried = resolution;
      for (Conflict conflict : found) {
        assertThat(tried.tables())
            .as("%s was settled", conflict)
            .doesNotContainKey(conflict.name());
        TableHistory history =
            histories.stream()
                .filter(one -> one.isNamed(conflict.name()))
                .findFirst()
                .orElseThrow(() -> new AssertionError(conflict));
        chosen.computeIfAbsent(
            history,
            unused ->
                history.random.nextInt(2) == 0 ? Resolution.Side.OURS : Resolution.Side.THEIRS);
        if (conflict.reason() == Conflict.Reason.SAME_FILE) {
          takenWhole.add(history);
        }
        side.note("-- " + chosen.get(history) + " settles " + conflict);
        resolution = resolution.with(conflict.name(), chosen.get(history));
      }
    }
    for (TableHistory history : histories) {
      if (!history.ended) {
        judge(
            side,
            history,
            rules.apply(history, null),
            chosen.containsKey(history),
            takenWhole.contains(history),
            rules.apply(history, chosen.get(history)));
      }
    }
    if (way == Way.PULL) {
      side.checkRows();
    } else {
      side.check();
    }
  }

  private void judge(
      Side side,
      TableHistory history,
      List<ModelMerge> unsettled,
      boolean refused,
      boolean isTakenWhole,
      List<ModelMerge> settled) {
    List<String> conflicts = unsettled.stream().flatMap(merge -> merge.conflicts.stream()).toList();
    List<String> excuses =
        new ArrayList<>(settled.stream().flatMap(merge -> merge.excuses.stream()).toList());
    if (history.mayRefuseAfterRevert) {
      excuses.add("a revert");
    }
    if (history.wasSorted && !history.keyed) {
      excuses.add("a sorted table's ids may be shuffled");
    }
    boolean dropped =
        settled.stream().anyMatch(merge -> merge.result.equals(Optional.of(Model.NONE)));
    if (way == Way.CROSSED && side.round > 1 && dropped) {
      excuses.add("crossed merges wrote different files, and one side dropped the table");
    }
    if (isTakenWhole
        && excuses.isEmpty()
        && settled.size() == 1
        && settled.get(0).sharesNewRows()) {
      // The table must then be exactly the chosen side's.
      side.writers.get(history).model = settled.get(0).winning();
      history.outcomes.add("conflict: both sides hold new rows that the base lacks");
      return;
    }
    if (!refused) {
      assertThat(conflicts).as("%s must conflict", history.name).isEmpty();
      history.outcomes.add(history.keyed ? "combined by key" : "combined with no key");
    } else if (conflicts.isEmpty()) {
      assertThat(excuses).as("%s must combine", history.name).isNotEmpty();
      history.outcomes.add("excused: " + excuses.get(0));
    } else {
      history.outcomes.add("conflict: " + conflicts.get(0));
    }
    history.ended =
        refused
            && (!excuses.isEmpty() || settled.stream().anyMatch(merge -> merge.result.isEmpty()));
    if (history.ended) {
      side.checkSettled(history, settled);
      history.outcomes.add("ended early");
    } else {
      side.writers.get(history).model = settled.get(settled.size() - 1).result.orElseThrow();
    }
  }

  private List<Conflict> attempt(Side side, Consumer<Resolution> call, Resolution resolution) {
    List<Object> before = List.of(Fingerprint.ofFolder(root), Fingerprint.ofSqlite(side.work));
    try {
      call.accept(resolution);
      return List.of();
    } catch (ConflictException e) {
      assertThat(List.of(Fingerprint.ofFolder(root), Fingerprint.ofSqlite(side.work)))
          .isEqualTo(before);
      assertThat(e.conflicts()).isNotEmpty();
      return e.conflicts();
    }
  }

  /**
   * The model confirms which rows were changed, so work after new buckets need only pass its keys.
   */
  private void commitWork(CommitOptions options) {
    try {
      repo.commit(ours.work, options);
    } catch (FdlException refused) {
      if (!refused.toString().contains("can pick the wrong rows")) {
        throw refused;
      }
      assertThat(repo.check(ours.work))
          .noneMatch(check -> check.outcome() == CheckResult.Outcome.FAILED);
      repo.withoutChecks().commit(ours.work, options);
    }
  }

  private Version commit(Side side) {
    String message = "commit " + published.size();
    side.note("-- " + message);
    // Keys are still checked in what a merge makes.
    Version version = repo.withoutChecks().commit(side.work, message).version().orElseThrow();
    published.put(version, side.models());
    return version;
  }

  @Override
  public void close() {
    repo.close();
  }
}
