package dev.fdl.cli.output;

import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.common.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Versions as one line each. */
public final class LogLines {
  private static final int MAX_SUBJECT = 200;

  /** The fewest that a revision takes. */
  private static final int PIN_DIGITS = 16;

  private LogLines() {}

  public static List<String> of(List<LogEntry> entries, VersionNames names) {
    List<List<String>> rows = new ArrayList<>();
    for (LogEntry entry : entries) {
      Version version = entry.version();
      rows.add(
          List.of(
              names.name(version),
              version.id().abbreviated(),
              time(version.createdAt()),
              Terminal.oneLine(version.author().name()),
              "@" + version.pin().substring(0, PIN_DIGITS),
              marks(entry) + subject(version)));
    }
    return Columns.align(rows);
  }

  /** A time in UTC, in a form that {@code --at} takes. */
  public static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  public static String marks(LogEntry entry) {
    StringJoiner marks = new StringJoiner(", ", "(", ") ").setEmptyValue("");
    for (Ref ref : entry.refs()) {
      marks.add(ref.kind() == Ref.Kind.TAG ? "tag: " + ref.name() : ref.name());
    }
    return marks
        + (entry.expired() ? "[expired] " : "")
        + (entry.version().isRepaired() ? "[repaired] " : "");
  }

  public static String pushed(Version version, VersionNames names) {
    return "Pushed " + names.label(version) + ": " + subject(version);
  }

  /** The first line of the message. */
  public static String subject(Version version) {
    String line = version.message().strip().lines().findFirst().orElse("");
    return Terminal.oneLine(Text.cut(line, MAX_SUBJECT));
  }
}
