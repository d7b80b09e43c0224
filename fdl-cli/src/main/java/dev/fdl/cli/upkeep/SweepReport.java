package dev.fdl.cli.upkeep;

import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.SweepPlan;
import dev.fdl.SweepResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.Hints;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Prints the plan or the result of an expire or a prune. */
final class SweepReport {
  private static final int FILES_SHOWN = 20;

  private final RepoCommand command;
  private final VersionNames names;
  private final SweepPlan plan;
  private final boolean prunes;
  private final List<String> lines = new ArrayList<>();

  SweepReport(RepoCommand command, VersionNames names, SweepPlan plan, boolean prunes) {
    this.names = names;
    this.command = command;
    this.plan = plan;
    this.prunes = prunes;
  }

  void printPlan() {
    List<VersionId> expiring = Views.ids(plan.expiring());
    if (plan.resumes()) {
      lines.add("Would first finish an earlier expire or prune");
    }
    addVersions("Would expire %s:", expiring);
    addVersions("Would expire %s that no ref reaches:", plan.unreachable());
    addFiles("Would delete %s:", plan.files().keySet());
    if (plan.bytes() > 0) {
      lines.add("Would free " + Text.size(plan.bytes()));
    }
    print(
        JsonObject.of("dry_run", true)
            .with("versions", expiring)
            .with("unreachable", plan.unreachable())
            .with("files", plan.files().keySet())
            .with("bytes", plan.bytes())
            .with("resumes", plan.resumes()));
  }

  /** Throws after printing if anything could not be deleted. */
  void printResult(SweepResult result) {
    Set<VersionId> unreachable = new HashSet<>(plan.unreachable());
    List<VersionId> expired = result.expired();
    addVersions("Expired %s:", expired.stream().filter(id -> !unreachable.contains(id)).toList());
    addVersions(
        "Expired %s that no ref reaches:", expired.stream().filter(unreachable::contains).toList());
    addVersions(
        result.failures().isEmpty() ? "Kept %s that came into use:" : "Did not expire %s:",
        result.spared());
    if (result.files() > 0) {
      lines.add("Deleted " + Text.count(result.files(), "data file"));
    }
    if (result.bytes() > 0 || !result.failures().isEmpty()) {
      lines.add("Freed " + Text.size(result.bytes()));
    }
    print(
        JsonObject.of("dry_run", false)
            .with("expired", expired)
            .with("spared", result.spared())
            .with("deleted_files", result.files())
            .with("bytes", result.bytes())
            .with("failures", result.failures()));
    if (!result.failures().isEmpty()) {
      for (Map.Entry<String, String> failure : result.failures().entrySet()) {
        command.note(
            Terminal.oneLine("Cannot delete " + failure.getKey() + ": " + failure.getValue()));
      }
      throw new FdlException(
          Text.count(result.failures().size(), "file") + " could not be deleted",
          "Remove the cause, then prune again: that finishes the job.");
    }
  }

  private void addVersions(String heading, List<VersionId> ids) {
    if (ids.isEmpty()) {
      return;
    }
    Map<VersionId, Version> known = new HashMap<>();
    plan.expiring().forEach(version -> known.put(version.id(), version));
    lines.add(heading.formatted(Text.count(ids.size(), "version")));
    for (VersionId id : ids) {
      Version version = known.get(id);
      lines.add("  " + (version == null ? id.text() : describe(version)));
    }
  }

  private String describe(Version version) {
    String subject = version.message().strip().lines().findFirst().orElse("");
    return names.label(version) + "  " + Terminal.oneLine(subject);
  }

  private void addStrays(SweepPlan.Spared spared, long bytes) {
    addVersions("Keeping %s that no ref reaches:", spared.unreachable());
    addFiles(
        "Keeping %s (" + Text.size(bytes) + ") that unpushed work may need:",
        spared.strays().keySet());
    if (!spared.strays().isEmpty() || !spared.unreachable().isEmpty()) {
      lines.add("To delete those that are over a week old, add --grace 7d.");
    }
  }

  private void addRetired(SweepPlan.Spared spared) {
    if (!spared.retired().isEmpty()) {
      lines.add(
          "Keeping %s that a repair retired, with %s of data files."
              .formatted(
                  Text.count(spared.retired().size(), "version"),
                  Text.size(spared.retiredBytes())));
      lines.add("To discard that for good, run this, and prune again:");
      lines.add(
          "  fdl expire "
              + Hints.word(command.location)
              + spared.retired().stream().map(id -> " " + id).collect(joining()));
    }
  }

  private void addFiles(String heading, Set<String> paths) {
    if (!paths.isEmpty()) {
      lines.add(heading.formatted(Text.count(paths.size(), "data file")));
      paths.stream().limit(FILES_SHOWN).forEach(path -> lines.add("  " + Terminal.oneLine(path)));
    }
    if (paths.size() > FILES_SHOWN) {
      lines.add("  and " + Text.grouped(paths.size() - FILES_SHOWN) + " more; see --json");
    }
  }

  private void print(JsonObject json) {
    if (lines.isEmpty()) {
      lines.add(prunes ? "Nothing to prune" : "Nothing to expire");
    }

    if (plan.youngBytes() > 0) {
      lines.add("The grace period spares " + Text.size(plan.youngBytes()) + " of unused files");
    }
    if (plan.pinnedBytes() > 0) {
      lines.add("Old snapshots in the kept versions pin " + Text.size(plan.pinnedBytes()) + ".");
      lines.add("To release that, commit without them, and prune again:");
      lines.add("  fdl commit WORK -m 'Forget old snapshots' --forget-snapshots");
    }
    SweepPlan.Spared spared = plan.spared();
    long strayBytes = spared.strays().values().stream().mapToLong(Long::longValue).sum();
    if (prunes) {
      addStrays(spared, strayBytes);
      addRetired(spared);
    }
    JsonObject notFreed =
        JsonObject.of("young_bytes", plan.youngBytes())
            .with("pinned_bytes", plan.pinnedBytes())
            .with("stray_files", spared.strays().keySet())
            .with("stray_bytes", strayBytes)
            .with("stray_versions", spared.unreachable())
            .with("retired", spared.retired())
            .with("retired_bytes", spared.retiredBytes());
    command.print(prunes ? json.with(notFreed) : json, String.join("\n", lines));
  }
}
