package dev.fdl.internal.ops;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Input;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** The other repositories that a job reads. */
public final class Inputs {
  private static final Set<String> TAKEN =
      Set.of("lake", "main", "memory", "parent", "placeholder", "system", "temp");

  private Inputs() {}

  public static Input.Attached attach(Storage repo, String name, Revision revision)
      throws IOException {
    if (!name.matches("[A-Za-z_]\\w{0,63}") || TAKEN.contains(Named.fold(name))) {
      throw new FdlException(
          Text.quote(name) + " cannot be the name of an input",
          "Use letters, digits and _, and none of "
              + String.join(", ", new TreeSet<>(TAKEN))
              + ".");
    }
    Attachment found = Attachments.of(repo, AttachOptions.of(revision).withName(name));
    Version version = found.version();
    // Such SQL would read the job's own lake, or a file that the host does not give.
    if (found.warning().isPresent()) {
      throw new FdlException(
          "%s of %s cannot be an input: %s"
              .formatted(
                  version,
                  repo.store().location(),
                  found.warning().get().replace(" Attach it as lake (--as lake).", "")),
          "Correct that in its repository, and give the new version.");
    }
    return new Input.Attached(
        new Input(name, repo.store().location(), version.id(), version.seq(), version.pin()),
        found.sql(),
        repo.store().access()::duckDbSetup);
  }

  static List<Input> of(List<Input.Attached> attached) {
    List<Input> inputs =
        attached.stream()
            .map(Input.Attached::input)
            .sorted(Comparator.comparing(Input::name))
            .toList();
    if (inputs.stream().map(input -> Named.fold(input.name())).distinct().count() < inputs.size()) {
      throw new FdlException("Two inputs have one name", "Give each a name of its own.");
    }
    return inputs;
  }

  /**
   * Whether this job's last version has read just these inputs. A job is known by its message, its
   * facts and its inputs' names.
   */
  static boolean wereRead(Versions versions, VersionRecord tip, CommitOptions job)
      throws IOException {
    Ancestry history = new Ancestry(versions);
    for (Optional<VersionRecord> at = Optional.of(tip);
        at.isPresent();
        at = history.firstParent(at.get())) {
      VersionRecord version = at.get();
      if (version.undoes().isPresent() || version.provenance().revertedTo().isPresent()) {
        // The job's result may be gone.
        return false;
      } else if (version.message().equals(job.message())
          && each(version.inputs(), Input::name).equals(each(job.inputs(), Input::name))) {
        return version.meta().equals(job.meta())
            && each(version.inputs(), Input::pin).equals(each(job.inputs(), Input::pin));
      }
    }
    return false;
  }

  private static List<String> each(List<Input> inputs, Function<Input, String> part) {
    return inputs.stream().map(part).toList();
  }
}
