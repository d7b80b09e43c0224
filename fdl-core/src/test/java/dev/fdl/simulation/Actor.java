package dev.fdl.simulation;

import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RefusedException;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.SweepPlan;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.ops.RefChanges;
import dev.fdl.internal.retention.Planner;
import dev.fdl.internal.retention.Sweep;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.testing.Publishing;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One user, who runs the real operations. After a crash, a new process runs the next one. */
final class Actor {
  enum Role {
    COMMIT,
    MAKE_REF,
    DELETE_REF,
    PRUNE,
    EXPIRE,
    SPOIL_INDEX
  }

  private static final RefName TAG = RefName.tag("release");

  private static final List<RefName> REFS = List.of(TAG, Start.SIDE, RefName.branch(TAG.name()));

  private interface Command {
    void run(Storage repo) throws IOException;
  }

  private final Schedule schedule;
  private final Model model;
  private final Random random;
  private final RepoOptions options;
  private final String name;

  Actor(Schedule schedule, String name) {
    this.schedule = schedule;
    this.model = schedule.model;
    this.random = schedule.random;
    this.name = name;
    this.options =
        RepoOptions.defaults()
            .withClock(Clock.fixed(Start.NOW, ZoneOffset.UTC))
            .withRandom(new Random(random.nextLong()));
  }

  void play(Role role) {
    switch (role) {
      case COMMIT -> commit(random.nextInt(3) == 0 ? Start.SIDE : RefName.MAIN, true);
      case MAKE_REF -> makeRef(REFS.get(random.nextInt(REFS.size())));
      case DELETE_REF -> deleteRef(REFS.get(random.nextInt(REFS.size())));
      case PRUNE -> prune(anyRetention());
      case EXPIRE -> expire();
      case SPOIL_INDEX ->
          schedule.writeData(random.nextBoolean() ? Layout.HISTORY : Layout.RECENT_HISTORY);
    }
  }

  /** With {@code oldFiles}, it may bring back files as a revert does, or push long-parked work. */
  boolean commit(RefName branch, boolean oldFiles) {
    Storage local = new Storage(schedule.store, Schedule.START.config(), options);
    VersionId tip = model.refs().get(branch.key());
    VersionRecord parent = tip == null ? model.anyPublished(random) : model.record(tip);
    List<Staged> chain = new ArrayList<>();
    for (int left = 1 + random.nextInt(2); left > 0; left--) {
      Set<Key> files = new TreeSet<>(model.files(parent.id()));
      files.removeIf(unused -> random.nextBoolean());
      if (oldFiles && random.nextInt(3) == 0) {
        files.addAll(model.files(model.anyPublished(random).id()));
      }
      if (oldFiles && random.nextInt(4) == 0) {
        files.add(Schedule.START.unpushedFile);
      }
      files.add(schedule.writeData(OpaqueVersions.dataFile(local)));
      chain.add(OpaqueVersions.stage(local, List.of(parent), files));
      parent = chain.get(chain.size() - 1).record();
      model.add(parent, files);
    }
    return publish("commit", branch, tip == null, parent, chain);
  }

  private void makeRef(RefName ref) {
    publish("ref", ref, true, model.anyPublished(random), List.of());
  }

  private boolean publish(
      String what, RefName ref, boolean isNew, VersionRecord target, List<Staged> uploads) {
    return run(
        what,
        repo -> {
          int deletions = model.deletionsOf(ref);
          if (isNew) {
            Publishing.create(repo.versions(), ref, target, uploads);
          } else {
            Publishing.move(repo.versions(), ref, uploads);
          }
          model.acknowledge(ref, target.id(), deletions);
        });
  }

  private void deleteRef(RefName ref) {
    run(
        "delete",
        repo -> {
          try {
            RefChanges.delete(repo, ref);
          } catch (FdlException e) {
            // The ref may not have been made yet, or another actor may have deleted it.
            if (!e.getMessage().equals("There is no " + ref)) {
              throw e;
            }
          }
        });
  }

  boolean prune(RetentionOptions retention) {
    return run("prune", repo -> schedule.note(Sweep.prune(repo, Planner.prune(repo, retention))));
  }

  private void expire() {
    RetentionOptions retention = anyRetention();
    List<Revision> named = List.of(Revision.of(model.anyPublished(random).id()));
    boolean byName = random.nextBoolean();
    run(
        "expire",
        repo -> {
          SweepPlan plan = byName ? Planner.expire(repo, named) : Planner.expire(repo, retention);
          schedule.note(Sweep.expire(repo, plan));
        });
  }

  /** With no grace period, only the protocol protects a writer. */
  private RetentionOptions anyRetention() {
    RetentionOptions retention = RetentionOptions.defaults();
    int kind = random.nextInt(6);
    if (kind > 0) {
      retention = retention.withGrace(Duration.ofDays(kind == 1 ? 7 : 0));
    }
    return random.nextInt(5) == 0 ? retention : retention.withKeep(random.nextInt(4) == 0 ? 2 : 1);
  }

  /** Often runs a command again if it was cut short, as a user would. True if it succeeded. */
  private boolean run(String what, Command command) {
    String outcome;
    do {
      outcome = attempt(command);
      schedule.count(what + " " + outcome);
    } while (!outcome.equals("done") && !outcome.equals("refused") && random.nextBoolean());
    return outcome.equals("done");
  }

  private String attempt(Command command) {
    Model.Run run = model.newRun(name);
    try {
      Storage repo = new Storage(schedule.newProcess(name, run), Schedule.START.config(), options);
      repo.shuffleSteps(random);
      command.run(repo);
      return "done";
    } catch (FaultyStore.Crash crash) {
      return "crashed";
    } catch (IOException | OutcomeUnknownException e) {
      return "failed";
    } catch (RefusedException | ExpiredException e) {
      run.refused = true;
      return "refused";
    } catch (RuntimeException e) {
      if (Stream.of("are being pruned", "There cannot be")
          .noneMatch(String.valueOf(e.getMessage())::contains)) {
        schedule.fail(name + " met " + e);
      }
      return "refused";
    } finally {
      schedule.check();
    }
  }
}
