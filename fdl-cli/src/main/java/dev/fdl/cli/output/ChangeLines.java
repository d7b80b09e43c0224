package dev.fdl.cli.output;

import static java.util.stream.Collectors.joining;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Changes as text, under the name of what they change. */
public final class ChangeLines {
  private static final int MAX_VALUE = 70;

  private ChangeLines() {}

  public static List<String> of(List<Change> changes) {
    List<String> lines = new ArrayList<>();
    String heading = "";
    for (Change change : changes) {
      String object = subject(change);
      if (!object.equals(heading)) {
        heading = object;
        lines.add(Terminal.oneLine(object));
      }
      lines.add(
          "  " + Terminal.oneLine(describe(change)) + (change.breaking() ? "  [breaking]" : ""));
    }
    return lines;
  }

  /** The lines of {@link #of}, indented to follow a heading. Each starts with a line break. */
  public static String below(List<Change> changes) {
    return of(changes).stream().map(line -> "\n  " + line).collect(joining());
  }

  /** The thing that changed, such as {@code table main.towns}. */
  public static String subject(Change change) {
    return change.scope().equals("lake") ? "lake" : change.scope() + " " + change.name();
  }

  /** Changes to one thing, on one line and without sizes. */
  public static String inBrief(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                change.data().isPresent() ? change.kind().replace('_', ' ') : describe(change))
        .map(Terminal::oneLine)
        .collect(joining("; "));
  }

  private static String describe(Change change) {
    String action = change.kind().replace('_', ' ');
    if (change.data().isPresent()) {
      return action + ": " + describe(change.kind(), change.data().get());
    }
    if (change.kind().startsWith("rename_")) {
      // A field's old name comes without the path of its parent.
      String now = change.column().orElse(change.name());
      String parent =
          change.column().isPresent() && now.endsWith(change.to().orElse(now))
              ? now.substring(0, now.length() - change.to().orElse(now).length())
              : "";
      return action + " " + parent + change.from().orElse("") + " -> " + now;
    }
    if (change.kind().equals("change_declaration")
        && (change.from().isEmpty() || change.to().isEmpty())) {
      return (change.from().isEmpty() ? "declare " : "drop declaration ")
          + value(change.to().or(change::from));
    }
    String subject = change.column().map(column -> action + " " + column).orElse(action);
    if (change.from().isEmpty() && change.to().isEmpty()) {
      return subject;
    }
    return change.kind().endsWith("_column")
        ? subject + ": " + value(change.to().or(change::from))
        : subject + ": " + value(change.from()) + " -> " + value(change.to());
  }

  private static String describe(String kind, Change.Data data) {
    if (kind.equals("create_table") || kind.equals("drop_table")) {
      return size(data.before().plus(data.after()));
    }
    long gain = data.after().rows() - data.before().rows();
    StringJoiner files = new StringJoiner(", ", ", files ", "").setEmptyValue("");
    if (data.filesAdded() > 0) {
      files.add("+" + Text.grouped(data.filesAdded()));
    }
    if (data.filesRemoved() > 0) {
      files.add("-" + Text.grouped(data.filesRemoved()));
    }
    if (data.filesChanged() > 0) {
      files.add(Text.grouped(data.filesChanged()) + " with other deletes");
    }
    return "rows %s -> %s (%s%s)%s, %s -> %s"
        .formatted(
            Text.grouped(data.before().rows()),
            Text.grouped(data.after().rows()),
            gain < 0 ? "" : "+",
            Text.grouped(gain),
            files,
            Text.size(data.before().bytes()),
            Text.size(data.after().bytes()));
  }

  public static String size(Size size) {
    return "%s in %s, %s"
        .formatted(
            Text.count(size.rows(), "row"),
            Text.count(size.files(), "file"),
            Text.size(size.bytes()));
  }

  private static String value(Optional<String> value) {
    return Text.cut(value.orElse("(none)"), MAX_VALUE);
  }
}
