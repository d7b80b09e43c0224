package dev.fdl.internal.sheets;

import java.util.stream.Stream;

/** The groups of types that are written and read alike. */
enum Kind {
  TEXT("VARCHAR"),
  INTEGER("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER"),
  DECIMAL("DECIMAL\\(\\d+,\\d+\\)"),
  FLOAT("FLOAT|DOUBLE"),
  BOOLEAN("BOOLEAN"),
  DATE("DATE"),
  TIMESTAMP("TIMESTAMP(_[MN]?S)?"),
  ZONED("TIMESTAMP WITH TIME ZONE"),
  TIME("TIME"),
  NESTED("(?s).*[\\])]"),
  OTHER(".*");

  private final String types;

  Kind(String types) {
    this.types = types;
  }

  static Kind of(String type) {
    return Stream.of(values()).filter(kind -> type.matches(kind.types)).findFirst().orElseThrow();
  }

  boolean isNumber() {
    return this == INTEGER || this == DECIMAL || this == FLOAT;
  }

  boolean isMoment() {
    return this == DATE || this == TIMESTAMP || this == ZONED || this == TIME;
  }

  /** Whether a value may hold a user's words, and so look like a formula. */
  boolean hasWords() {
    return this == TEXT || this == OTHER;
  }
}
