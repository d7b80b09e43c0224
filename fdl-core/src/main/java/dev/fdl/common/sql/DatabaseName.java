package dev.fdl.common.sql;

import dev.fdl.common.text.WebAddress;
import java.net.URI;
import java.util.Locale;
import java.util.Set;

/** Names under which a lake is attached. */
public final class DatabaseName {
  /** Names that DuckDB keeps for itself, as databases or as keywords. */
  private static final Set<String> TAKEN =
      Set.of(
          ("main memory system temp all analyse analyze and anti any array as asc asof asymmetric"
                  + " at authorization binary both by case cast check collate collation column"
                  + " columns concurrently constraint create cross default deferrable desc describe"
                  + " distinct do else end except false fetch for foreign freeze from full"
                  + " generated glob grant group having ilike in initially inner intersect into is"
                  + " isnull join lambda lateral leading left like limit map natural not notnull"
                  + " null offset on only or order outer overlaps pivot pivot_longer pivot_wider"
                  + " placing positional primary qualify references returning right select semi"
                  + " show similar some struct summarize symmetric table tablesample then to"
                  + " trailing true try_cast union unique unpack unpivot using variadic verbose"
                  + " when where window with")
              .split(" ", -1));

  private DatabaseName() {}

  /** A name for a repository's lake that needs no quotes: the last part of its location. */
  public static String of(String location) {
    String path = location.substring(0, location.length() - 1);
    if (WebAddress.isWeb(location)) {
      // A host's name or number makes a poor name for a database.
      path = String.valueOf(URI.create(location).getPath()).replaceFirst("/$", "");
    }
    String name =
        java.text.Normalizer.normalize(
                path.substring(path.lastIndexOf('/') + 1), java.text.Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_")
            .replaceAll("^_|_$", "");
    if (name.isEmpty()) {
      return "lake";
    }
    return isPlain(name) ? name : "lake_" + name;
  }

  public static String quoteIfNeeded(String name) {
    return isPlain(name) ? name : Sql.identifier(name);
  }

  private static boolean isPlain(String name) {
    return name.matches("[a-z_][a-z0-9_]*") && !TAKEN.contains(name);
  }
}
