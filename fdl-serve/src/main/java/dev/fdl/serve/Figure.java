package dev.fdl.serve;

import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A headline number. */
record Figure(String value, String label) {
  /** From the catalog if it could be read, else as far as the record tells. */
  static List<Figure> of(Version version, Optional<VersionDetails.Contents> contents) {
    if (contents.isEmpty()) {
      return version.size().map(Figure::of).orElse(List.of());
    }
    VersionDetails.Contents lake = contents.get();
    List<Figure> figures = new ArrayList<>();
    boolean onlyQueries =
        lake.tables().isEmpty() && !(lake.views().isEmpty() && lake.macros().isEmpty());
    if (!onlyQueries) {
      figures.add(count(lake.tables().size(), "table"));
    }
    if (!lake.views().isEmpty()) {
      figures.add(count(lake.views().size(), "view"));
    }
    if (onlyQueries && !lake.macros().isEmpty()) {
      figures.add(count(lake.macros().size(), "macro"));
    }
    if (!onlyQueries) {
      figures.addAll(of(lake.size()));
    }
    return figures;
  }

  static List<Figure> of(Size size) {
    return List.of(count(size.rows(), "row"), new Figure(Text.size(size.bytes()), "of data"));
  }

  static Figure count(long number, String noun) {
    return new Figure(Text.grouped(number), number == 1 ? noun : noun + "s");
  }
}
