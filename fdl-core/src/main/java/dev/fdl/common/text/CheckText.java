package dev.fdl.common.text;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.CheckResult;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Describes the result of a check for people. */
public final class CheckText {
  private CheckText() {}

  /** The name and the detail, and below them the rows. */
  public static String of(CheckResult check) {
    StringBuilder text =
        new StringBuilder(
            Text.oneLine(check.name())
                + ": "
                + (check.outcome() == CheckResult.Outcome.PASSED
                    ? "passed"
                    : Text.oneLine(check.detail())));
    for (List<@Nullable String> row : check.rows()) {
      StringJoiner cells = new StringJoiner(", ");
      for (int i = 0; i < check.columns().size(); i++) {
        cells.add(
            check.columns().get(i) + " = " + Text.cut(requireNonNullElse(row.get(i), "NULL"), 60));
      }
      text.append("\n  ").append(Text.cut(Text.oneLine(cells.toString()), 300));
    }
    return text.toString();
  }
}
