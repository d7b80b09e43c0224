package dev.fdl.cli.input;

import dev.fdl.FdlException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;

/**
 * Takes over signals until it is closed. Java's only way to do so is {@code sun.misc.Signal}, which
 * is reached by reflection because its compiler warning cannot be turned off.
 */
final class Signals implements AutoCloseable {
  private final Map<String, Object> earlierHandlers = new HashMap<>();

  void on(String name, Runnable action) {
    earlierHandlers.put(name, install(name, action));
  }

  @Override
  public void close() {
    earlierHandlers.forEach(Signals::install);
  }

  /**
   * Installs a {@link Runnable}, or a handler that this returned before. Returns the one it
   * replaces.
   */
  private static Object install(String name, Object handler) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      if (handler instanceof Runnable action) {
        MethodHandle run =
            MethodHandles.publicLookup().unreflect(Runnable.class.getMethod("run")).bindTo(action);
        handler =
            MethodHandleProxies.asInterfaceInstance(
                handlerType, MethodHandles.dropArguments(run, 0, signalType));
      }
      Object signal = signalType.getConstructor(String.class).newInstance(name);
      return signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
    } catch (ReflectiveOperationException e) {
      throw new FdlException(
          "This Java does not let fdl handle signals",
          "Use one with the module jdk.unsupported, and without -Xrs.",
          e);
    }
  }
}
