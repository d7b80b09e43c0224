package dev.fdl.internal.ops;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.FdlException;
import dev.fdl.Input;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;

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
        repo.store().access());
  }
}
