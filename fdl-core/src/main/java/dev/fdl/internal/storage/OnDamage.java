package dev.fdl.internal.storage;

import dev.fdl.FdlException;
import dev.fdl.store.Key;

/** What a reader does about a file that it cannot read. If this returns, the reader goes on. */
@FunctionalInterface
public interface OnDamage {
  OnDamage FAIL =
      (file, problem) -> {
        throw problem;
      };

  OnDamage SKIP = (file, problem) -> {};

  void found(Key file, FdlException problem);
}
