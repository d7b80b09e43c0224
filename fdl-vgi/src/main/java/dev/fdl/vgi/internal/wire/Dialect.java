package dev.fdl.vgi.internal.wire;

/**
 * The versions of VGI that the worker speaks, oldest first. {@code layouts.txt} says how their
 * replies differ. Requests are read by field name, so one record reads every version.
 */
public enum Dialect {
  V2_0,
  V2_1,
  V2_2,
  V3_4;

  static final Dialect NEWEST = V3_4;

  /**
   * The worker's macros only call a companion's, and from version 3 a macro may not name a
   * database.
   */
  public boolean takesMacros() {
    return !isAtLeast("3.4");
  }

  boolean isAtLeast(String number) {
    return compareTo(valueOf("V" + number.replace('.', '_'))) >= 0;
  }

  /** Whether an HTTP response may hold several batches. Later clients refuse a second one. */
  boolean takesLongPages() {
    return this == V2_0;
  }

  /** The name that requests are addressed to, such as {@code vgi.v3}. */
  String protocol() {
    return "vgi.v" + name().substring(1, name().indexOf('_'));
  }

  /** The major and minor version, such as {@code 3.4}. */
  String number() {
    return name().substring(1).replace('_', '.');
  }
}
