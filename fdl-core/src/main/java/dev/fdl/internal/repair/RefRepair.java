package dev.fdl.internal.repair;

import static java.util.stream.Collectors.toMap;

import dev.fdl.FdlException;
import dev.fdl.RepairResult;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.HistoryReader;
import dev.fdl.internal.history.LostRef;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Mends {@code HEAD}, the refs that cannot be read, and their index. The records must be sound. */
final class RefRepair {
  private final Storage repo;
  private final Edits edits;
  private final RefIndex index;

  RefRepair(Storage repo, Edits edits) {
    this.repo = repo;
    this.edits = edits;
    this.index = new RefIndex(repo);
  }

  /** Returns the refs whose version is neither certain nor among the user's choices. */
  List<RepairResult.Choice> run(Map<String, Revision> choices) throws IOException {
    mendHead();
    Versions versions = repo.versions();
    Set<VersionId> recorded = versions.list().recorded();
    Map<VersionId, VersionRecord> records =
        new Ancestry(versions)
            .walk(recorded, Integer.MAX_VALUE).stream()
                .collect(toMap(Version::id, record -> record));
    Map<RefName, SeenFile> lost = new LinkedHashMap<>();
    List<VersionId> tips = new ArrayList<>();
    List<RefName> refs = new ArrayList<>(repo.refs().names());
    refs.addAll(index.lost(refs.stream().map(RefName::key).toList()));
    for (RefName ref : refs) {
      SeenFile seen = edits.look(ref.key());
      Optional<VersionId> tip = repo.refs().readIfSound(ref);
      // A version that was published since the listing is sound too.
      if (tip.isPresent() && versions.find(tip.get()).isPresent()) {
        tips.add(tip.get());
      } else {
        lost.put(ref, seen);
      }
    }
    for (String name : choices.keySet()) {
      if (lost.keySet().stream().noneMatch(ref -> isCalled(ref, name))) {
        throw new FdlException(
            Text.quote(name) + " is not a branch or tag that needs repair",
            "Leave it out. To move a sound branch, use branch --move.");
      }
    }
    List<RepairResult.Choice> undecided = new ArrayList<>();
    for (Map.Entry<RefName, SeenFile> ref : lost.entrySet()) {
      LostRef guess = LostRef.of(repo, ref.getKey(), records, tips);
      Optional<Revision> chosen =
          choices.entrySet().stream()
              .filter(choice -> isCalled(ref.getKey(), choice.getKey()))
              .map(Map.Entry::getValue)
              .findFirst();
      if (chosen.isPresent() || guess.certain()) {
        VersionRecord version =
            chosen.isPresent()
                ? new Resolver(versions).liveVersion(chosen.get())
                : guess.candidates().get(0);
        edits.replace(
            ref.getValue(),
            RefFile.body(version.id()),
            "Set it to "
                + versions.label(version)
                + (chosen.isPresent() ? ", as chosen" : ", as refs.json has it"));
      } else if (guess.candidates().isEmpty()) {
        edits.remove(ref.getValue(), "Remove it: there is no version that it could name");
      } else {
        undecided.add(
            new RepairResult.Choice(ref.getKey().key().path(), List.copyOf(guess.candidates())));
      }
    }
    return List.copyOf(undecided);
  }

  private static boolean isCalled(RefName ref, String name) {
    return name.equals(ref.name()) || name.equals(ref.key().path());
  }

  private void mendHead() throws IOException {
    SeenFile seen = edits.look(Layout.HEAD);
    Optional<RefName> right;
    try {
      right = index.otherHead();
    } catch (Malformed e) {
      List<RefName> branches = repo.refs().names().stream().filter(RefName::isBranch).toList();
      boolean main = branches.isEmpty() || branches.contains(RefName.MAIN);
      right = Optional.of(index.head().orElse(main ? RefName.MAIN : branches.get(0)));
    }
    if (right.isPresent()) {
      edits.replace(
          seen, RefFile.headBody(right.get()), "Make the " + right.get() + " the default again");
    }
  }

  void mendIndex() throws IOException {
    SeenFile seen = edits.look(Layout.REF_INDEX);
    if (!index.behind().isEmpty() || !index.head().equals(Optional.of(repo.refs().head()))) {
      edits.replace(
          seen,
          Body.of(RefIndex.current(new HistoryReader(repo.versions()))),
          "Write it again from the refs");
    }
  }
}
