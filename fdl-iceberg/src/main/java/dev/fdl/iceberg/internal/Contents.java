package dev.fdl.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a version's catalog shows.
 *
 * @param leftOut by qualified name, why each other table or view is not shown
 */
public record Contents(List<String> schemas, List<Table> tables, Map<String, String> leftOut) {
  /** A name is a part of a URL, and a file's name on a static host. */
  private static final Pattern UNFIT_NAME =
      Pattern.compile(
          "\\.\\.?|index\\.html|.*[/\\\\\\p{Cntrl}].*", Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

  private static final int LONGEST_NAME_BYTES = 200;

  public static Contents of(LakeView view) {
    Map<String, String> leftOut = new LinkedHashMap<>();
    List<Table> tables = new ArrayList<>();
    // On macOS and Windows, one of two such tables' files would overwrite the other.
    Map<String, Long> alike =
        view.tables().stream().collect(groupingBy(Contents::folded, counting()));
    for (Table table : view.tables()) {
      Optional<String> problem =
          !fits(table.schema()) || !fits(table.name())
              ? Optional.of("its name cannot be part of an address")
              : alike.getOrDefault(folded(table), 0L) > 1
                  ? Optional.of("another table's name differs only in case")
                  : Types.problemOf(table);
      problem.ifPresentOrElse(
          reason -> leftOut.put(nameOf(table), reason), () -> tables.add(table));
    }
    view.views().forEach(query -> leftOut.put(nameOf(query), "it is a view, in DuckDB's own SQL"));
    return new Contents(view.schemas().stream().filter(Contents::fits).toList(), tables, leftOut);
  }

  public static String nameOf(Named table) {
    return table.schema() + "." + table.name();
  }

  private static boolean fits(String name) {
    return !UNFIT_NAME.matcher(name).matches() && name.getBytes(UTF_8).length <= LONGEST_NAME_BYTES;
  }

  private static String folded(Named table) {
    return Normalizer.normalize(table.schema() + "/" + table.name(), Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT);
  }
}
