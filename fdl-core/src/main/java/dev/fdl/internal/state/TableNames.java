package dev.fdl.internal.state;

import dev.fdl.FdlException;
import dev.fdl.internal.io.Text;
import dev.fdl.internal.repo.NearMatches;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds a table by its name as a person types it. */
public final class TableNames {
  private TableNames() {}

  /**
   * Returns its uuid. The name has any case, may have SQL's quotes, and needs its schema only if it
   * is outside {@code main} and not the only one of that name.
   */
  public static Optional<String> find(LakeState state, String typed) {
    String unquoted =
        typed.replaceAll("\"([^\"]*+(?:\"\"[^\"]*+)*+)\"", "$1").replace("\"\"", "\"");
    for (String wanted : List.of(typed, "main." + typed, unquoted, "main." + unquoted)) {
      for (Map.Entry<String, LakeState.Name> table : state.tables().entrySet()) {
        if (state.qualify(table.getValue()).equalsIgnoreCase(wanted)) {
          return Optional.of(table.getKey());
        }
      }
    }
    List<String> anywhere =
        state.tables().entrySet().stream()
            .filter(table -> table.getValue().name().equalsIgnoreCase(unquoted))
            .map(Map.Entry::getKey)
            .toList();
    return anywhere.size() == 1 ? Optional.of(anywhere.get(0)) : Optional.empty();
  }

  public static FdlException unknown(String typed, LakeState... states) {
    Set<String> names = new TreeSet<>();
    for (LakeState state : states) {
      for (LakeState.Name name : state.tables().values()) {
        names.add(state.qualify(name).replaceFirst("^main\\.", ""));
      }
    }
    return new FdlException(
        "Neither version has a table " + Text.quote(typed),
        NearMatches.hint(typed.replaceFirst("^main\\.", ""), names));
  }
}
