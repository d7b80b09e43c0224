package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@link Repo#attachment} writes SQL for. Immutable. */
public final class AttachOptions {
  private final Revision revision;
  private final @Nullable String name;
  private final @Nullable String base;
  private final boolean follow;

  private AttachOptions(
      Revision revision, @Nullable String name, @Nullable String base, boolean follow) {
    this.revision = revision;
    this.name = name;
    this.base = base;
    this.follow = follow;
  }

  public static AttachOptions of(Revision revision) {
    return new AttachOptions(revision, null, null, false);
  }

  /** The database's name, instead of the repository's. */
  public AttachOptions withName(String name) {
    return new AttachOptions(revision, name, base, follow);
  }

  /** The URL or path at which readers find the repository's root. It is not contacted. */
  public AttachOptions withBase(String base) {
    return new AttachOptions(revision, name, base, follow);
  }

  /** Makes the SQL read the branch each time it runs. The revision must be a branch. */
  public AttachOptions withFollow(boolean follow) {
    return new AttachOptions(revision, name, base, follow);
  }

  public Revision revision() {
    return revision;
  }

  public Optional<String> name() {
    return Optional.ofNullable(name);
  }

  public Optional<String> base() {
    return Optional.ofNullable(base);
  }

  public boolean follow() {
    return follow;
  }
}
