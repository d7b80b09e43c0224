package dev.fdl.cli.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.Input;
import dev.fdl.Job;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.VersionId;
import dev.fdl.cli.base.Caller;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.sql.Statements;
import dev.fdl.common.threads.Background;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One request that a {@link Worker} is running. */
final class Call implements Caller, Progress {
  static final String CANCEL = "cancel";

  private final WarmRepos repos;
  private final Consumer<JsonObject> events;
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private final Terminal terminal = new Terminal(stdout, stderr, false, false);

  /** Whether the job of a {@code run} succeeded. */
  private final CompletableFuture<Boolean> verdict = new CompletableFuture<>();

  private @Nullable Thread thread;
  private volatile boolean isCancelled;

  /**
   * From then on a failure could hide that a version is published, so only a new try is stopped.
   */
  private volatile boolean hasSentVersion;

  Call(WarmRepos repos, Consumer<JsonObject> events) {
    this.repos = repos;
    this.events = events;
  }

  void start(ToIntFunction<Terminal> work, Runnable afterwards) {
    thread =
        new Thread(
            () -> {
              int status = Exits.ERROR;
              try {
                status = work.applyAsInt(terminal);
              } finally {
                terminal.finish();
                afterwards.run();
                events.accept(
                    JsonObject.of("status", status)
                        .with("stdout", stdout.toString(UTF_8))
                        .with("stderr", stderr.toString(UTF_8)));
              }
            },
            "fdl-call");
    thread.start();
  }

  /** Takes {@code publish} or {@code abandon} to end a job, or {@link #CANCEL} at any time. */
  void signal(String word) {
    if (word.equals(CANCEL)) {
      isCancelled = true;
      Background.start(this::stopLongStatement);
    }
    verdict.complete(word.equals("publish"));
  }

  private boolean stopLongStatement() throws InterruptedException {
    Thread running = requireNonNull(thread);
    while (running.isAlive() && !hasSentVersion && !Statements.stopLongOne(running)) {
      running.join(50);
    }
    return true;
  }

  void await(Instant deadline) {
    try {
      requireNonNull(thread)
          .join(Math.max(1, Duration.between(Instant.now(), deadline).toMillis()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public Repo open(String location, Supplier<Repo> anew) {
    return repos.open(location, anew, this);
  }

  @Override
  public Progress progress() {
    return this;
  }

  @Override
  public Job job() {
    return workspace -> {
      events.accept(
          JsonObject.of("attach", workspace.attach())
              .with("catalog", workspace.catalog().toString())
              .with("inputs", workspace.inputs().stream().map(Input.Attached::input).toList()));
      if (!verdict.join()) {
        throw new FdlException("The job was abandoned", "Nothing was published.");
      }
    };
  }

  @Override
  public void update(String task, long done, long total) {
    if (isCancelled && !hasSentVersion) {
      throw new CancellationException();
    }
  }

  @Override
  public void publishing(VersionId version) {
    if (isCancelled) {
      throw new CancellationException();
    }
    hasSentVersion = true;
    events.accept(JsonObject.of("publishing", version));
  }

  @Override
  public void note(String text) {
    terminal.progress().note(text);
  }
}
