package dev.fdl.cli.input;

import dev.fdl.FdlException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the statements of a script, since the driver would show only the last one's rows. */
public final class SqlScript {
  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");

  private SqlScript() {}

  /** Splits at each semicolon outside quotes and comments, leaving out what holds no statement. */
  public static List<String> split(String script) {
    // DuckDB stops reading at a NUL, which could cut the WHERE off a DELETE.
    if (script.indexOf(0) >= 0) {
      throw new FdlException(
          "The SQL holds a NUL character, so none of it was run", "Remove it, or write chr(0).");
    }
    List<String> statements = new ArrayList<>();
    int start = 0;
    boolean hasCode = false;
    for (int i = 0; i <= script.length(); ) {
      if (i == script.length() || script.charAt(i) == ';') {
        if (hasCode) {
          statements.add(script.substring(start, i).strip());
        }
        start = ++i;
        hasCode = false;
      } else if (script.startsWith("--", i)) {
        i = endOfLine(script, i);
      } else if (script.startsWith("/*", i) && endOfComment(script, i) > 0) {
        i = endOfComment(script, i);
      } else {
        hasCode |= !isBlank(script.charAt(i));
        i = endOfToken(script, i);
      }
    }
    return statements;
  }

  /** Text from a web page has no-break spaces, and joined files have byte order marks. */
  private static boolean isBlank(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0xFEFF;
  }

  private static int endOfLine(String script, int start) {
    int i = start;
    while (i < script.length() && script.charAt(i) != '\n' && script.charAt(i) != '\r') {
      i++;
    }
    return i;
  }

  /** Negative if it is never closed. */
  private static int endOfComment(String script, int start) {
    int depth = 0;
    for (int i = start; i < script.length(); i++) {
      if (script.startsWith("/*", i) || script.startsWith("*/", i)) {
        depth += script.charAt(i++) == '/' ? 1 : -1;
        if (depth == 0) {
          return i + 1;
        }
      }
    }
    return -1;
  }

  private static int endOfToken(String script, int start) {
    char first = script.charAt(start);
    if (script.startsWith("/*", start)) {
      return script.length();
    }
    if (first == '\'' || first == '"') {
      return after(script, String.valueOf(first), start + 1);
    }
    if (script.regionMatches(true, start, "e'", 0, 2)) {
      return endOfEscapedText(script, start + 2);
    }
    if (first == '$') {
      Matcher tag = DOLLAR_QUOTE.matcher(script).region(start, script.length());
      return tag.lookingAt() ? after(script, tag.group(), tag.end()) : start + 1;
    }
    int end = start + 1;
    while (isWord(first) && end < script.length() && isWord(script.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isWord(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$';
  }

  private static int endOfEscapedText(String script, int from) {
    for (int i = from; i < script.length(); i++) {
      if (script.charAt(i) == '\\' || script.startsWith("''", i)) {
        i++;
      } else if (script.charAt(i) == '\'') {
        return i + 1;
      }
    }
    return script.length();
  }

  private static int after(String script, String closing, int from) {
    int found = script.indexOf(closing, from);
    return found < 0 ? script.length() : found + closing.length();
  }
}
