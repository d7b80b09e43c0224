package dev.fdl.serve.internal.pages;

import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.serve.internal.history.Timeline;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/**
 * What every mention of a version shows.
 *
 * @param subject the first line of its message, cut short if it is long
 * @param body the rest
 */
record VersionCard(
    String page,
    String number,
    String shortId,
    String subject,
    String body,
    String author,
    String time,
    String instant,
    List<Badge> badges) {
  private static final int MAX_SUBJECT = 160;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm 'UTC'", Locale.US).withZone(ZoneOffset.UTC);

  /** A ref's name, with {@code branch} or {@code tag}, and its page if it has one. */
  record Badge(String kind, String name, String link) {
    static Badge of(Ref ref, Timeline timeline) {
      return new Badge(
          ref.kind() == Ref.Kind.BRANCH ? "branch" : "tag",
          ref.name(),
          timeline.hasPage(ref) ? PagePaths.branch(ref.name()) : "");
    }
  }

  static VersionCard of(Version version, Timeline timeline) {
    String message = version.message().strip().replace("\r\n", "\n");
    String firstLine = message.lines().findFirst().orElse("");
    String subject = Text.cut(firstLine, MAX_SUBJECT);
    return new VersionCard(
        PagePaths.version(version.id()),
        timeline.names().name(version),
        version.id().abbreviated(),
        subject.isEmpty() ? "(no message)" : subject,
        subject.equals(firstLine) ? message.substring(firstLine.length()).strip() : message,
        Text.cut(version.author().name(), MAX_SUBJECT),
        format(version.createdAt()),
        version.createdAt().toString(),
        timeline.refsAt(version.id()).stream().map(ref -> Badge.of(ref, timeline)).toList());
  }

  String day() {
    return time.replaceFirst(",.*", "");
  }

  private static String format(Instant instant) {
    try {
      return TIME.format(instant);
    } catch (DateTimeException pastTheLastYear) {
      return instant.toString();
    }
  }
}
