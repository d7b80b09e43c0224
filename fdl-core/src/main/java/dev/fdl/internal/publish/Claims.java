package dev.fdl.internal.publish;

import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A publisher's hold on its target carries the name of its ref. That tells others which refs are
 * about to be written, since no store can check one key while it writes another.
 */
public final class Claims {
  /** An older claim is taken for the leftover of a crash. */
  private static final Duration LIFETIME = Duration.ofMinutes(10);

  /** A hold, and the ref that its publisher is writing. */
  public record Claim(Key hold, RefName ref) {}

  private Claims() {}

  static Key newKey(Storage repo, RefName ref) {
    return new Key(Layout.HOLDS + repo.ids().next() + "~" + ref.key().path().replace('/', '~'));
  }

  /** The live claims on the refs that match. */
  public static List<Claim> on(Storage repo, Predicate<RefName> matches) throws IOException {
    List<Store.Entry> holds = new ArrayList<>();
    repo.store().list(Layout.HOLDS, holds::add);
    List<Claim> claims = new ArrayList<>();
    for (Store.Entry hold : holds) {
      String name = hold.key().name();
      Optional<RefName> ref =
          RefName.fromPath(name.substring(name.indexOf('~') + 1).replace('~', '/')).filter(matches);
      if (ref.isPresent() && hold.modified().plus(LIFETIME).isAfter(repo.store().now())) {
        claims.add(new Claim(hold.key(), ref.get()));
      }
    }
    return claims;
  }
}
