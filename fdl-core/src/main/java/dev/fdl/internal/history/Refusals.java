package dev.fdl.internal.history;

import dev.fdl.FdlException;
import dev.fdl.RefusedException;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Versions;
import java.util.List;

/** The errors for a ref that cannot be found, or cannot be made to name a version. */
public final class Refusals {
  private Refusals() {}

  public static StaleBaseException stale(Versions versions, RefName branch, Version tip) {
    return new StaleBaseException(
        "This work is stale: %s has moved on to %s by %s"
            .formatted(branch, versions.label(tip, branch), Text.oneLine(tip.author().name())));
  }

  public static StaleBaseException deleted(RefName branch) {
    return new StaleBaseException("This work is stale: " + branch + " has been deleted");
  }

  public static FdlException absent(RefName ref, List<RefName> all) {
    List<String> ofItsKind =
        all.stream().filter(other -> other.kind() == ref.kind()).map(RefName::name).toList();
    return new FdlException("There is no " + ref, NearMatches.hint(ref.name(), ofItsKind));
  }

  public static RefusedException exists(Versions versions, RefName ref, Version tip) {
    return new RefusedException(
        "The " + ref + " already exists, at " + versions.label(tip, ref),
        ref.isBranch() ? "Choose another name." : "A tag never moves. Choose another name.");
  }
}
