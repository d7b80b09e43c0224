package dev.fdl.cli.output;

import dev.fdl.Copied;
import dev.fdl.Standing;
import dev.fdl.common.text.Text;
import java.util.StringJoiner;

/** Words for what passes between two repositories. */
public final class CopyLines {
  private CopyLines() {}

  public static String of(Copied copied) {
    return "%s and %s (%s)"
        .formatted(
            Text.count(copied.versions(), "version"),
            Text.count(copied.files(), "data file"),
            Text.size(copied.bytes()));
  }

  /** Gives {@code branch main} for {@code refs/heads/main}. */
  public static String name(String refPath) {
    return refPath.replaceFirst("^refs/heads/", "branch ").replaceFirst("^refs/tags/", "tag ");
  }

  public static String of(Standing ref) {
    StringJoiner words = new StringJoiner(", ");
    if (ref.ahead() > 0) {
      words.add(Text.grouped(ref.ahead()) + " ahead");
    }
    if (ref.behind() > 0) {
      words.add(Text.grouped(ref.behind()) + " behind");
    }
    ref.note().ifPresent(why -> words.add("left as it is, since " + why));
    words.setEmptyValue(
        switch (ref.action()) {
          case SEND -> "new here";
          case BRING -> "new at the origin";
          default -> "up to date";
        });
    return name(ref.ref()) + ": " + words;
  }
}
