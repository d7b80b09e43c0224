package dev.fdl.internal.format;

import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.VersionId;
import dev.fdl.common.files.Clutter;
import dev.fdl.common.text.Text;
import dev.fdl.store.Key;
import java.util.Optional;
import java.util.regex.Pattern;

/** The name of a branch or a tag. */
public record RefName(Ref.Kind kind, String name) {
  private static final String BRANCHES = "refs/heads/";
  private static final String TAGS = "refs/tags/";
  private static final Pattern VALID =
      Pattern.compile("[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*");

  public static final RefName MAIN = branch("main");

  public RefName {
    if (Clutter.is(name)) {
      throw new FdlException(
          Text.quote(name) + " is not a valid name for a branch or tag: file managers use it",
          "Choose another name.");
    } else if (!isValid(name)) {
      throw new FdlException(
          Text.quote(name) + " is not a valid name for a branch or tag",
          "Use up to 128 lower-case letters, digits, \".\", \"_\" and \"-\", with \"/\" between"
              + " parts. Start each part with a letter or digit.");
    }
  }

  public static RefName of(Ref ref) {
    return new RefName(ref.kind(), ref.name());
  }

  public static RefName branch(String name) {
    return new RefName(Ref.Kind.BRANCH, name);
  }

  public static RefName tag(String name) {
    return new RefName(Ref.Kind.TAG, name);
  }

  /** Reads a whole path, such as {@code refs/heads/main}. */
  public static Optional<RefName> fromPath(String path) {
    boolean branch = path.startsWith(BRANCHES);
    if (!branch && !path.startsWith(TAGS)) {
      return Optional.empty();
    }
    String name = path.substring((branch ? BRANCHES : TAGS).length());
    return isValid(name) ? Optional.of(branch ? branch(name) : tag(name)) : Optional.empty();
  }

  public static boolean isValid(String name) {
    return name.length() <= 128 && !Clutter.is(name) && VALID.matcher(name).matches();
  }

  public boolean isBranch() {
    return kind == Ref.Kind.BRANCH;
  }

  public Key key() {
    return new Key((isBranch() ? BRANCHES : TAGS) + name);
  }

  public Ref at(VersionId version) {
    return new Ref(kind, name, version);
  }

  /** Whether the two cannot both exist: one would be ambiguous, or a folder of the other. */
  public boolean clashesWith(RefName other) {
    return kind == other.kind
        ? name.startsWith(other.name + "/") || other.name.startsWith(name + "/")
        : name.equals(other.name);
  }

  @Override
  public String toString() {
    return (isBranch() ? "branch " : "tag ") + name;
  }
}
