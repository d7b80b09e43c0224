package dev.fdl;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One commit of a lake. It never changes. Only fdl implements this interface. */
public interface Version {
  VersionId id();

  /**
   * A SHA-256 that covers its rows, its record and all its history. With it, a {@link Revision}
   * names just this version, in any copy of the repository.
   */
  String pin();

  /**
   * Whether a repair wrote its record in place of a damaged one. Its parents may then be a guess.
   */
  boolean isRepaired();

  /** The first parent's number plus one, from 1. Versions on different branches may share one. */
  long seq();

  /** None for a first version, two for a merge. */
  List<VersionId> parents();

  Instant createdAt();

  Author author();

  String message();

  /** What its commit recorded as changed since the first parent. Other tools may record none. */
  List<Change> changes();

  /** The size of all its tables together, if its commit recorded that. */
  Optional<Size> size();

  /** The facts that its commit recorded with {@link CommitOptions#withMeta}. */
  Map<String, String> meta();

  /** The versions of other repositories that its job read. */
  List<Input> inputs();

  /** How it fared in its declared checks, without their rows. None if they were not run. */
  List<CheckResult> checks();

  /** The version whose changes it repeats, if it is a cherry-pick. */
  Optional<VersionId> pickedFrom();

  /** The one version whose changes it takes back, if it is an undo. */
  Optional<VersionId> undoes();

  /** The stored record as JSON, with any members that fdl does not know. */
  String toJson();

  /**
   * Its number and the end of its id: {@code v3 (8e1a4b6c)}. The whole is a revision, but {@code
   * v3} alone may be another branch's version: see {@link Repo#names}.
   */
  default String label() {
    return "v" + seq() + " (" + id().abbreviated() + ")";
  }
}
