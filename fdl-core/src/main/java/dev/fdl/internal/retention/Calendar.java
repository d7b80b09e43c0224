package dev.fdl.internal.retention;

import dev.fdl.RetentionOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import java.io.IOException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the last version of each day, week, month or year. */
final class Calendar {
  private Calendar() {}

  /** A version that has expired stands for no period. */
  static Set<VersionId> kept(
      Ancestry history,
      VersionId tip,
      Map<RetentionOptions.Period, Integer> periods,
      Set<VersionId> expired)
      throws IOException {
    Set<VersionId> kept = new HashSet<>();
    for (Map.Entry<RetentionOptions.Period, Integer> rule : periods.entrySet()) {
      Set<LocalDate> seen = new HashSet<>();
      for (Optional<VersionRecord> at = Optional.of(history.get(tip));
          at.isPresent() && seen.size() < rule.getValue();
          at = history.firstParent(at.get())) {
        if (!expired.contains(at.get().id())
            && seen.add(
                startOf(
                    rule.getKey(), LocalDate.ofInstant(at.get().createdAt(), ZoneOffset.UTC)))) {
          kept.add(at.get().id());
        }
      }
    }
    return kept;
  }

  private static LocalDate startOf(RetentionOptions.Period period, LocalDate day) {
    return switch (period) {
      case DAILY -> day;
      case WEEKLY -> day.with(DayOfWeek.MONDAY);
      case MONTHLY -> day.withDayOfMonth(1);
      case YEARLY -> day.withDayOfYear(1);
    };
  }
}
