package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of file, which go by the end of their names. */
enum Format {
  XLSX,
  CSV,
  PARQUET;

  static Format of(Path file) {
    String name = file.toString().toUpperCase(Locale.ROOT);
    return Stream.of(values())
        .filter(format -> name.endsWith("." + format))
        .findFirst()
        .orElseThrow(
            () ->
                new FdlException(
                    "The name "
                        + Text.quote(file.toString())
                        + " does not end in .xlsx, .csv or .parquet",
                    "Use one of those formats, with that ending."));
  }
}
