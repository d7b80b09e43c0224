package dev.fdl.internal.format;

/** Keeps a path on one line, by the escapes of {@code sha256sum}. */
final class Lines {
  private Lines() {}

  static String escape(String path) {
    return path.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
  }

  static String unescape(String text) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\\' && i + 1 < text.length()) {
        char escaped = text.charAt(++i);
        c = escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped;
      }
      path.append(c);
    }
    return path.toString();
  }
}
