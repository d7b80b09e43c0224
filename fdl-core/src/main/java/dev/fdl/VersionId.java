package dev.fdl;

import org.jspecify.annotations.Nullable;

/** A version's id: a UUID in lower case. Ids that fdl makes sort after their parents'. */
public record VersionId(String text) implements Comparable<VersionId> {
  /**
   * Checks the text.
   *
   * @throws FdlException if it is not an id
   */
  public VersionId {
    if (!isValid(text)) {
      throw new FdlException(
          "\"" + text + "\" is not a version id", "Use a whole id, in lower case, from the log.");
    }
  }

  /** Whether the constructor accepts this text. */
  public static boolean isValid(String text) {
    if (text.length() != 36) {
      return false;
    }
    for (int i = 0; i < 36; i++) {
      char c = text.charAt(i);
      boolean dash = i == 8 || i == 13 || i == 18 || i == 23;
      if (dash ? c != '-' : !((c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'))) {
        return false;
      }
    }
    return true;
  }

  /** The last eight digits. The first ones are a time, so they start alike. */
  public String abbreviated() {
    return text.substring(28);
  }

  @Override
  public int compareTo(VersionId other) {
    return text.compareTo(other.text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VersionId id && text.equals(id.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
