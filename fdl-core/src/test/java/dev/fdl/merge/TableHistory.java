package dev.fdl.merge;

import dev.fdl.testing.HostileNames;
import java.util.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One seed: the life of one table on two sides. It is the same, whichever others share its {@link
 * Trial}.
 */
final class TableHistory {
  final long seed;
  final String name;
  final Random random;
  final AtomicLong numbers = new AtomicLong();
  final boolean keyed;
  final boolean rebuilds;

  /** Whether it uses values that SQL calls equal though they are not. */
  final boolean lookAlikes;

  /** Whether its columns have names that DuckDB, DuckLake or fdl use for their own. */
  final boolean hostileNames;

  private final List<String> spareNames =
      HostileNames.and(
          "id",
          "position",
          "wanted",
          "turn",
          "number",
          "file",
          "kind",
          "key",
          "c0",
          "h1",
          "t",
          "select",
          "it's \"so\"",
          "a.b");

  private final Map<String, String> columnNames = new HashMap<>();

  /** How each of its merges went. */
  final List<String> outcomes = new ArrayList<>();

  /** What the next merge should find as its base. */
  Model base = Model.NONE;

  /**
   * Set once a side was chosen where the rules do not say what that gives. The table is then left
   * alone.
   */
  boolean ended;

  boolean mayRefuseAfterRevert;

  /** With no key, fdl then distrusts row ids as soon as one of the base's files is gone. */
  boolean wasSorted;

  boolean lostAColumn;

  /**
   * A version then rewrites the older files, and forgets the snapshots that DuckDB would misread.
   */
  boolean hadBuckets;

  TableHistory(long seed) {
    this.seed = seed;
    this.name = "t" + seed;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.keyed = random.nextInt(5) < 2;
    this.rebuilds = random.nextInt(keyed ? 2 : 6) == 0;
    this.lookAlikes = random.nextInt(3) == 0;
    this.hostileNames = random.nextBoolean();
  }

  /** The name that both sides use in place of a plain one. The first of them are the likeliest. */
  String columnName(String plain) {
    return !hostileNames || plain.equals("u")
        ? plain
        : columnNames.computeIfAbsent(
            plain,
            unused ->
                spareNames.isEmpty()
                    ? plain
                    : spareNames.remove(random.nextInt(1 + random.nextInt(spareNames.size()))));
  }

  /** A key tells restored rows apart, but not restored columns or tables. */
  void noteRevert(Model from, Model to) {
    mayRefuseAfterRevert |=
        keyed
            ? from.origin() != to.origin() || !from.fields().equals(to.fields())
            : !from.equals(to);
  }

  /** Whether this is the table, under any of its names. */
  boolean isNamed(String table) {
    return table.matches("(main\\.)?" + name + "(_\\d+)?");
  }
}
