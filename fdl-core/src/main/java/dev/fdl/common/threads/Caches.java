package dev.fdl.common.threads;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Small caches of values that need no closing. */
public final class Caches {
  private Caches() {}

  /** A synchronized map that keeps only its most recently used entries. */
  public static <K, V> Map<K, V> ofRecent(int most) {
    return Collections.synchronizedMap(
        new LinkedHashMap<K, V>(most, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
            return this.size() > most;
          }
        });
  }
}
