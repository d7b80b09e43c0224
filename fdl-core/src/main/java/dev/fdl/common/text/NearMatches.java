package dev.fdl.common.text;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a mistyped name was meant to be. */
public final class NearMatches {
  private static final int SHOWN = 5;

  private NearMatches() {}

  public static String hint(String typed, Collection<String> names) {
    String wanted = typed.toLowerCase(Locale.ROOT);
    List<String> near =
        names.stream()
            .filter(name -> isNear(wanted, name.toLowerCase(Locale.ROOT)))
            .sorted(Comparator.comparingInt(name -> distance(wanted, name)))
            .limit(SHOWN)
            .toList();
    if (!near.isEmpty()) {
      return "Did you mean " + String.join(" or ", near) + "?";
    }
    if (names.isEmpty()) {
      return "Check the spelling.";
    }
    String some = names.stream().limit(SHOWN).collect(joining(", "));
    return "Check the spelling. Known names: " + some + (names.size() > SHOWN ? ", ..." : ".");
  }

  private static boolean isNear(String typed, String name) {
    return distance(typed, name) <= Math.max(2, typed.length() / 3)
        || (typed.length() > 1 && name.contains(typed));
  }

  private static int distance(String one, String other) {
    return LevenshteinDistance.getDefaultInstance().apply(one, other);
  }
}
