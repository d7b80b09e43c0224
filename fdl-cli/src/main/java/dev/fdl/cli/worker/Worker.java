package dev.fdl.cli.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.FdlException;
import dev.fdl.cli.base.Caller;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs commands for its parent, each on a thread of its own, with warm engines. It reads one JSON
 * request from each line of stdin, and writes events to stdout. It ends when stdin or its parent
 * does. docs/architecture.md lists the messages.
 */
public final class Worker {
  /** How long calls get to finish or clean up, once nobody waits for them. */
  private static final Duration LAST_CHANCE = Duration.ofSeconds(5);

  /** Runs one command, and returns its exit code. */
  public interface Commands {
    int run(String[] words, Terminal terminal, Caller caller);
  }

  /** It has the {@code words} of a command, a location to {@code access}, or a {@code signal}. */
  private record Request(
      long id, List<String> words, Optional<String> access, Optional<String> signal) {}

  private final Commands commands;
  private final WarmRepos repos = new WarmRepos();
  private final Map<Long, Call> calls = new ConcurrentHashMap<>();
  private final PrintStream events =
      new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);

  private Worker(Commands commands) {
    this.commands = commands;
  }

  /** Never returns. */
  public static void serve(long parent, Commands commands) {
    Worker worker = new Worker(commands);
    // A process that the parent forked may keep stdin open.
    ProcessHandle.of(parent).ifPresent(handle -> handle.onExit().thenRun(worker::end).isDone());
    try (BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      requests
          .lines()
          .forEach(line -> worker.handle(Json.parse(line, "A request").as(Request.class)));
    } catch (IOException | UncheckedIOException | FdlException e) {
      System.err.println("The worker cannot read its parent's request: " + e.getMessage());
    }
    worker.end();
  }

  private void handle(Request request) {
    if (request.signal().isPresent()) {
      Optional.ofNullable(calls.get(request.id()))
          .ifPresent(call -> call.signal(request.signal().get()));
      return;
    }
    Call call = new Call(repos, event -> send(event.with("id", request.id())));
    calls.put(request.id(), call);
    call.start(
        terminal ->
            request.access().isPresent()
                ? repos.describeAccess(request.access().get(), terminal)
                : commands.run(request.words().toArray(String[]::new), terminal, call),
        () -> calls.remove(request.id()));
  }

  /** The mark sets an event apart from whatever else the JVM or DuckDB prints. */
  private synchronized void send(JsonObject event) {
    events.print("\n\u001e" + Json.text(event).replace("\n", "") + "\n");
    events.flush();
  }

  private void end() {
    Instant deadline = Instant.now().plus(LAST_CHANCE);
    calls.values().forEach(call -> call.signal(Call.CANCEL));
    calls.values().forEach(call -> call.await(deadline));
    if (calls.isEmpty()) {
      repos.close();
    }
    Runtime.getRuntime().halt(0);
  }
}
