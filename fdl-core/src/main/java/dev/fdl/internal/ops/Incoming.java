package dev.fdl.internal.ops;

import dev.fdl.Author;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.OpenMerge;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Picks;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.merge.Merged;
import dev.fdl.internal.merge.VersionMerge;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/**
 * What a {@link Merge} brings to a branch: all of a version, only its own changes, or their
 * opposite.
 */
record Incoming(OpenMerge.Kind kind, VersionRecord version, Versions versions) {
  /** What is left to bring to this tip. */
  Optional<Incoming> missingFrom(VersionRecord tip, RefName branch) throws IOException {
    Ancestry history = new Ancestry(versions);
    Picks picks = new Picks(history);
    if (kind == OpenMerge.Kind.MERGE) {
      return history.reaches(tip.id(), version.id()) ? Optional.empty() : Optional.of(this);
    }
    Optional<VersionId> carrier = picks.carrier(tip.id(), version);
    if (kind == OpenMerge.Kind.PICK) {
      if (carrier.isEmpty() && version.parents().size() > 1) {
        throw new FdlException(
            versions.label(version) + " is a merge, which has no changes of its own to pick",
            "Pick the versions that it brought in, or merge it.");
      }
      return carrier.isPresent() ? Optional.empty() : Optional.of(this);
    }
    if (!picks.everHad(tip.id(), version)) {
      throw new FdlException(
          "%s is not in the history of %s, so there is nothing to undo"
              .formatted(versions.label(version), branch),
          "Name one of that branch's versions, or the branch that has this one.");
    }
    if (carrier.isEmpty()) {
      return Optional.empty();
    }
    VersionRecord undone = versions.get(carrier.get());
    if (undone.parents().isEmpty()) {
      throw new FdlException(
          versions.label(undone) + " is the first version, so nothing came before it",
          "Drop its tables in a working catalog, and commit.");
    }
    return Optional.of(new Incoming(kind, undone, versions));
  }

  /** The version whose rows and files may come along. */
  VersionRecord theirs() throws IOException {
    return kind == OpenMerge.Kind.UNDO ? versions.get(version.parents().get(0)) : version;
  }

  CatalogMerge onto(VersionRecord tip, OpenVersions open, RowEngine engine, MergeRules rules)
      throws IOException, SQLException {
    VersionMerge merges = new VersionMerge(versions, open, engine);
    return switch (kind) {
      case MERGE -> merges.all(rules, tip, version);
      case PICK -> merges.step(rules, tip, version.parents().stream().findFirst(), version);
      case UNDO -> merges.step(rules, tip, Optional.of(version.id()), theirs());
    };
  }

  /** The members of the result's record. */
  JsonObject note(VersionRecord tip, CatalogMerge merge, Merged merged) throws IOException {
    JsonObject ids = JsonObject.of(merged.note(tip.id(), theirs().id()));
    return switch (kind) {
      case MERGE -> ids;
      case PICK ->
          ids.with(Provenance.ofPick(version.id(), merge.settled()))
              .with("rebuilt", version.note().rebuilt());
      case UNDO -> ids.with(Provenance.ofUndo(version.id(), merge.settled()));
    };
  }

  /** A pick keeps the author of its version, as in Git. */
  Author author(MergeOptions options) {
    return options.author().orElse(kind == OpenMerge.Kind.PICK ? version.author() : Author.login());
  }

  String message(Revision typed, RefName branch) {
    return switch (kind) {
      case MERGE -> "Merge " + typed + " into " + branch.name();
      case PICK ->
          version.message().isBlank() ? "Pick " + versions.label(version) : version.message();
      case UNDO ->
          "Undo "
              + versions.label(version, branch)
              + ": "
              + Text.cut(version.message().strip().lines().findFirst().orElse(""), 200);
    };
  }

  /** As the subject of a sentence. */
  String describe() {
    return (kind == OpenMerge.Kind.UNDO ? "Undoing " : "") + versions.label(version);
  }
}
