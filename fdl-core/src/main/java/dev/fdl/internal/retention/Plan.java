package dev.fdl.internal.retention;

import dev.fdl.RetentionOptions;
import dev.fdl.SweepPlan;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an expire or a prune will remove, with what {@link Sweep} needs to check that again.
 *
 * @param kept the versions that are known to name none of the files
 * @param spentManifests the expired versions whose manifests can go, since none of their unused
 *     files will be left
 */
record Plan(
    String location,
    Selection selection,
    RetentionOptions options,
    List<Version> expiring,
    List<VersionId> unreachable,
    Set<VersionId> kept,
    Set<VersionId> spentManifests,
    Map<String, Long> files,
    long bytes,
    long pinnedBytes,
    long youngBytes,
    boolean resumes,
    Spared spared)
    implements SweepPlan {
  Set<VersionId> versions() {
    Set<VersionId> versions = new LinkedHashSet<>();
    expiring.forEach(version -> versions.add(version.id()));
    versions.addAll(unreachable);
    return versions;
  }

  @Override
  public String toString() {
    return "A plan to expire %s and delete %s"
        .formatted(Text.count(versions().size(), "version"), Text.count(files.size(), "file"));
  }
}
