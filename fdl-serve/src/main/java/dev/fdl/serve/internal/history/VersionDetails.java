package dev.fdl.serve.internal.history;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import java.util.List;
import java.util.Optional;

/**
 * What only a version's catalog can tell. Its tables, views and macros are sorted by name, and
 * there are none unless it is readable.
 *
 * @param needsLakeName whether some view or macro works only in a database called {@code lake}
 */
public record VersionDetails(
    Version version,
    State state,
    List<Change> changes,
    List<Table> tables,
    List<View> views,
    List<Macro> macros,
    Optional<Declarations> declarations,
    boolean needsLakeName,
    boolean failsOnStaticHost) {
  /** Whether the catalog could be read, and why not. */
  public enum State {
    READABLE,
    EXPIRED,
    DAMAGED
  }

  /** Has only what the version's record tells. */
  public static VersionDetails unread(Version version, State state) {
    return new VersionDetails(
        version,
        state,
        version.changes(),
        List.of(),
        List.of(),
        List.of(),
        Optional.empty(),
        false,
        false);
  }

  public boolean isReadable() {
    return state == State.READABLE;
  }

  public Size size() {
    return tables.stream().map(Table::size).reduce(Size.NONE, Size::plus);
  }
}
