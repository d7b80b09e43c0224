package dev.fdl.serve;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * How to listen, and whom to answer.
 *
 * @param port 0 for any free one
 * @param token what every request must bring
 * @param base the address that readers use, if a proxy stands between
 * @param problems told of each request that fails on this side
 */
public record ServeOptions(
    String host,
    int port,
    Optional<String> token,
    Optional<String> base,
    Consumer<String> problems) {
  /** Leaves out the token. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
