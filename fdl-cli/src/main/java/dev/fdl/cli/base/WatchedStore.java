package dev.fdl.cli.base;

import dev.fdl.cli.output.Waits;
import dev.fdl.common.files.BlockStream;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes each call to a store, and each read of a download, one of the {@link Waits}. */
final class WatchedStore implements InvocationHandler {
  private final Store store;
  private final Waits waits;

  private WatchedStore(Store store, Waits waits) {
    this.store = store;
    this.waits = waits;
  }

  static Store of(Store store, Waits waits) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            new WatchedStore(store, waits));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    Object subject = arguments == null ? "" : arguments[0];
    String place =
        store.location() + (subject instanceof Key || subject instanceof String ? subject : "");
    String what =
        switch (method.getName()) {
          case "read", "open", "openRange", "stat" -> "the store to read " + place;
          case "write", "list" -> "the store to " + method.getName() + " " + place;
          case "delete" -> "the store to delete files in " + place;
          default -> "an answer from " + place;
        };
    try (Waits.Wait unused = waits.start(what)) {
      Object result = method.invoke(store, arguments);
      return result instanceof Optional<?> found && found.orElse(null) instanceof InputStream body
          ? Optional.of(watched(body, "the rest of " + place))
          : result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private InputStream watched(InputStream body, String what) {
    return new BlockStream() {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        try (Waits.Wait unused = waits.start(what)) {
          return body.read(buffer, offset, length);
        }
      }

      @Override
      public void close() throws IOException {
        body.close();
      }
    };
  }
}
