package dev.fdl.cli.write;

import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.Columns;
import dev.fdl.cli.output.LogLines;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists, creates, moves or deletes refs of one kind. */
public abstract class RefCommand extends RepoCommand {
  @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The name.")
  @Nullable String name;

  @Parameters(index = "2", arity = "0..1", paramLabel = "REV", description = "The version to name.")
  Optional<String> named = Optional.empty();

  @Mixin RevisionOptions revision;

  @Option(
      names = {"-d", "--delete"},
      description = "Delete it. Its versions stay until they are pruned.")
  boolean delete;

  private final Ref.Kind kind;

  RefCommand(Ref.Kind kind) {
    this.kind = kind;
  }

  @Command(
      name = "branch",
      description = "List, create, move or delete branches.",
      footer = {
        "  fdl branch towns",
        "  fdl branch towns draft v3",
        "  fdl branch towns draft v2 --move",
        "  fdl branch towns draft -d"
      })
  public static final class Branch extends RefCommand {
    @Option(names = "--move", description = "Set a branch that exists to any version.")
    boolean move;

    public Branch() {
      super(Ref.Kind.BRANCH);
    }

    @Override
    public void run() {
      if (!move) {
        super.run();
      } else if (name == null || delete || (named.isEmpty() && !revision.isGiven())) {
        throw misuse("--move takes a branch's name and a version.");
      } else {
        move(name, revision.revision(this, named));
      }
    }

    private void move(String branch, Revision target) {
      try (Repo repo = open()) {
        Version version = repo.resolve(target);
        VersionId before = repo.moveBranch(branch, Revision.of(version.id())).version();
        print(
            json(new Ref(Ref.Kind.BRANCH, branch, version.id())).with("previous", before),
            "The branch " + branch + " is at " + repo.names().label(version));
        if (!before.equals(version.id())) {
          note(
              "To undo that: fdl branch %s %s %s --move"
                  .formatted(Hints.word(location), branch, before));
        }
      }
    }
  }

  @Command(
      name = "tag",
      description = "List, create or delete tags. A tag never moves.",
      footer = {"  fdl tag towns", "  fdl tag towns 2026-12", "  fdl tag towns 2026-11 main~4"})
  public static final class Tag extends RefCommand {
    public Tag() {
      super(Ref.Kind.TAG);
    }
  }

  @Override
  public void run() {
    boolean hasVersion = named.isPresent() || revision.isGiven();
    if (name == null && (delete || hasVersion)) {
      throw misuse("Give a name.");
    }
    if (delete && hasVersion) {
      throw misuse("--delete takes only a name.");
    }
    Revision target = revision.revision(this, named);
    try (Repo repo = open()) {
      if (name == null) {
        list(repo);
      } else if (delete) {
        Ref ref = repo.deleteRef(kind, name);
        print(json(ref), "Deleted " + spec.name() + " " + name + ", which was at " + ref.version());
        note(
            "To restore it: fdl %s %s %s %s"
                .formatted(spec.name(), Hints.word(location), name, ref.version()));
      } else {
        Ref ref = repo.createRef(kind, name, target);
        Version version = repo.resolve(Revision.of(ref.version()));
        print(
            json(ref), "The " + spec.name() + " " + name + " is at " + repo.names().label(version));
      }
    }
  }

  private void list(Repo repo) {
    List<Ref> refs = repo.refs().stream().filter(ref -> ref.kind() == kind).toList();
    String head = kind == Ref.Kind.TAG ? "" : repo.defaultBranch();
    if (json) {
      terminal()
          .result(
              Json.text(
                  refs.stream()
                      .map(
                          ref ->
                              ref.name().equals(head) ? json(ref).with("default", true) : json(ref))
                      .toList()));
      return;
    }
    VersionNames names = repo.names();
    List<List<String>> rows = new ArrayList<>();
    for (Ref ref : refs) {
      Version version = repo.resolve(Revision.of(ref.version()));
      String mark = kind == Ref.Kind.TAG ? "" : ref.name().equals(head) ? "* " : "  ";
      rows.add(
          List.of(
              mark + ref.name(),
              names.name(version),
              version.id().abbreviated(),
              LogLines.subject(version)));
    }
    Columns.align(rows).forEach(terminal()::result);
  }

  private static JsonObject json(Ref ref) {
    return JsonObject.of("name", ref.name()).with("ref", ref.path()).with("id", ref.version());
  }
}
