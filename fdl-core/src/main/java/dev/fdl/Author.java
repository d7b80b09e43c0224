package dev.fdl;

import java.util.Optional;

/** Who made a version. */
public record Author(String name, Optional<String> email) {
  /** Reads {@code Name} or {@code Name <email>}. */
  public static Author parse(String text) {
    String whole = text.strip();
    int open = whole.lastIndexOf('<');
    if (open > 0 && whole.endsWith(">")) {
      String email = whole.substring(open + 1, whole.length() - 1).strip();
      return new Author(
          whole.substring(0, open).strip(),
          email.isEmpty() ? Optional.empty() : Optional.of(email));
    }
    return new Author(whole, Optional.empty());
  }

  /** The user who runs this process. */
  public static Author login() {
    return new Author(System.getProperty("user.name", "unknown"), Optional.empty());
  }

  @Override
  public String toString() {
    return email.isPresent() ? name + " <" + email.get() + ">" : name;
  }
}
