package dev.fdl.vgi.internal.wire;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Listens on a Unix socket for the clients of {@code launch:}, who connect for nearly every call.
 */
public final class SocketTransport {
  private final Dispatcher dispatcher;
  private final AtomicInteger connections = new AtomicInteger();
  private volatile long lastActive = System.nanoTime();

  public SocketTransport(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** Returns once there has been no connection for the given time; never, if that is zero. */
  public void listen(Path socket, Duration idle, Runnable whenListening) throws IOException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        Selector selector = Selector.open()) {
      server.bind(UnixDomainSocketAddress.of(socket));
      try {
        // Whoever can connect acts with this process's credentials.
        if (socket.getFileSystem().supportedFileAttributeViews().contains("posix")) {
          Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
        }
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        whenListening.run();
        lastActive = System.nanoTime();
        do {
          selector.select(idle.isZero() ? 0 : Math.max(1, idle.toMillis() / 4));
          selector.selectedKeys().clear();
          acceptAll(server, threads);
        } while (idle.isZero() || !hasBeenIdle(idle));
      } finally {
        Files.deleteIfExists(socket);
      }
    } finally {
      threads.shutdown();
    }
  }

  private boolean hasBeenIdle(Duration idle) {
    return connections.get() == 0
        && idle.compareTo(Duration.ofNanos(System.nanoTime() - lastActive)) < 0;
  }

  private void acceptAll(ServerSocketChannel server, ExecutorService threads) throws IOException {
    for (SocketChannel next = server.accept(); next != null; next = server.accept()) {
      SocketChannel client = next;
      connections.incrementAndGet();
      threads.execute(() -> serve(client));
    }
  }

  private void serve(SocketChannel client) {
    try (client) {
      new PipeTransport(dispatcher, client, client).serve();
    } catch (IOException | ProtocolException ofThisClientOnly) {
      // The others are still served.
    } finally {
      lastActive = System.nanoTime();
      connections.decrementAndGet();
    }
  }
}
