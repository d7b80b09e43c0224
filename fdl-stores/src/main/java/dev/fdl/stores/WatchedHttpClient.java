package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Adds what the JDK's HTTP client lacks: a timeout on sending and on name look-ups, an error for a
 * body that ends early, and word of whether a failed request was sent.
 */
final class WatchedHttpClient implements SdkHttpClient {
  private static final long LARGE_BODY = 1 << 20;
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "fdl-s3");
            thread.setDaemon(true);
            return thread;
          });

  private final Network network;
  private final Duration stall;
  private final boolean customEndpoint;
  private final Consumer<SdkHttpResponse> observer;

  /** The request's body was not sent and never will be. */
  static final class NotSent extends IOException {
    private static final long serialVersionUID = 1L;

    NotSent(Throwable cause) {
      super(cause);
    }
  }

  WatchedHttpClient(
      Network network, Duration stall, boolean customEndpoint, Consumer<SdkHttpResponse> observer) {
    this.network = network;
    this.stall = stall;
    this.customEndpoint = customEndpoint;
    this.observer = observer;
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return new Exchange(request);
  }

  @Override
  public void close() {}

  /**
   * MinIO closes the connection after a 412 without saying so. The JDK would send the next write
   * down the dead connection, and that write's outcome would be in doubt for no reason.
   */
  private SdkHttpRequest closingIfRefusable(SdkHttpRequest request) {
    return customEndpoint && request.anyMatchingHeader(name -> name.startsWith("If-"))
        ? request.toBuilder().putHeader("Connection", "close").build()
        : request;
  }

  private enum State {
    CONNECTING,
    SENDING,
    ABANDONED
  }

  private final class Exchange implements ExecutableHttpRequest {
    private final ExecutableHttpRequest request;
    private final boolean isHead;
    private final long size;
    private final Duration patience;
    private final AtomicReference<State> state = new AtomicReference<>(State.CONNECTING);
    private volatile long lastProgress;

    Exchange(HttpExecuteRequest original) {
      SdkHttpMethod method = original.httpRequest().method();
      isHead = method == SdkHttpMethod.HEAD;
      size =
          Long.parseLong(original.httpRequest().firstMatchingHeader("Content-Length").orElse("0"));
      // A store works for a while before it answers a batch delete or a large upload.
      boolean slow = method == SdkHttpMethod.POST || size > LARGE_BODY;
      patience = slow ? stall.multipliedBy(5).dividedBy(2) : stall;
      HttpExecuteRequest.Builder watched =
          HttpExecuteRequest.builder().request(closingIfRefusable(original.httpRequest()));
      original
          .contentStreamProvider()
          .ifPresent(body -> watched.contentStreamProvider(() -> send(body)));
      request =
          SdkNetwork.client(network, stall.dividedBy(2), patience).prepareRequest(watched.build());
    }

    /** The client asks for the body once it is connected. */
    private InputStream send(ContentStreamProvider body) {
      if (state.compareAndExchange(State.CONNECTING, State.SENDING) == State.ABANDONED) {
        throw new CancellationException();
      }
      return new FilterInputStream(body.newStream()) {
        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
          lastProgress = System.nanoTime();
          return super.read(buffer, offset, length);
        }
      };
    }

    @Override
    public HttpExecuteResponse call() throws IOException {
      lastProgress = System.nanoTime();
      // The request gets a thread of its own, since nothing wakes one that is stuck in a TLS write.
      FutureTask<HttpExecuteResponse> task = new FutureTask<>(request);
      THREADS.execute(task);
      try {
        HttpExecuteResponse response = await(task);
        observer.accept(response.httpResponse());
        return withCheckedLength(response);
      } catch (ExecutionException e) {
        throw failed(requireNonNullElse(e.getCause(), e), true);
      } catch (TimeoutException e) {
        throw failed(new SocketTimeoutException("Timed out"), size > 0);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw failed(new InterruptedIOException("Interrupted"), size > 0);
      }
    }

    private HttpExecuteResponse await(Future<HttpExecuteResponse> task)
        throws ExecutionException, InterruptedException, TimeoutException {
      while (true) {
        long seen = lastProgress;
        try {
          return task.get(seen + patience.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
          if (lastProgress == seen) {
            throw e;
          }
        }
      }
    }

    /**
     * Gives the request up.
     *
     * @param stoppable false if it may yet reach the store: it is still running, and has no body
     *     that could be withheld
     */
    private IOException failed(Throwable cause, boolean stoppable) {
      boolean unsent = state.compareAndSet(State.CONNECTING, State.ABANDONED);
      abort();
      return unsent && stoppable ? new NotSent(cause) : new IOException(cause);
    }

    private HttpExecuteResponse withCheckedLength(HttpExecuteResponse response) {
      Optional<String> length = response.httpResponse().firstMatchingHeader("Content-Length");
      if (isHead || response.responseBody().isEmpty()) {
        return response;
      }
      long expected =
          length.filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf).orElse(0L);
      InputStream body = Download.ofLength(expected, response.responseBody().get());
      return HttpExecuteResponse.builder()
          .response(response.httpResponse())
          .responseBody(AbortableInputStream.create(body, this))
          .build();
    }

    @Override
    public void abort() {
      THREADS.execute(request::abort);
    }
  }
}
