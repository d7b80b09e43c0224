package dev.fdl.serve.internal.pages;

import dev.fdl.Size;
import dev.fdl.common.text.Text;
import dev.fdl.serve.internal.history.VersionDetails;
import java.util.ArrayList;
import java.util.List;

/** A headline number. */
record Figure(String value, String label) {
  /** From the catalog if it could be read, else as far as the record tells. */
  static List<Figure> of(VersionDetails lake) {
    if (!lake.isReadable()) {
      return lake.version().size().map(Figure::of).orElse(List.of());
    }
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

  /** How many items are left once the first are shown. It is empty if none is. */
  static String past(int shown, List<?> items) {
    return items.size() > shown ? Text.grouped((long) items.size() - shown) : "";
  }

  static Figure count(long number, String noun) {
    return new Figure(Text.grouped(number), number == 1 ? noun : noun + "s");
  }
}
