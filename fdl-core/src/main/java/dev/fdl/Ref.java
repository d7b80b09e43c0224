package dev.fdl;

/** A branch or a tag, and the version that it names. */
public record Ref(Kind kind, String name, VersionId version) {
  /** A branch moves; a tag never does. */
  public enum Kind {
    BRANCH,
    TAG
  }

  /** Its key in the repository, such as {@code refs/heads/main}. */
  public String path() {
    return (kind == Kind.BRANCH ? "refs/heads/" : "refs/tags/") + name;
  }
}
