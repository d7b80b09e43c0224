package dev.fdl.vgi.internal.wire;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.json.Json;
import dev.fdl.common.text.Text;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the version that a request is in, or refuses it in the way that lets a client try another.
 */
final class Negotiation {
  static final String PROTOCOL_KEY = "vgi_rpc.protocol";
  private static final String VERSION_KEY = "vgi_rpc.protocol_version";
  static final String WINDOWS_KEY = "vgi_rpc.protocol_versions";
  private static final String CLIENT_WINDOWS_KEY = "vgi_rpc.protocol_versions_client";
  private static final String UNSUPPORTED = "protocol_version_unsupported";
  private static final Pattern VERSION =
      Pattern.compile("([0-9]{1,9})\\.([0-9]{1,9})\\.[0-9]{1,9}");

  /** What the worker speaks, as it tells clients: {@code vgi.v3=3.4-3.4, vgi.v2=2.0-2.2}. */
  static final String WINDOWS =
      Stream.of(Dialect.values())
          .sorted(Comparator.reverseOrder())
          .map(Dialect::protocol)
          .distinct()
          .map(protocol -> protocol + "=" + window(dialectsOf(protocol)))
          .collect(joining(", "));

  private Negotiation() {}

  /** Takes a request's metadata. The patch version does not matter. */
  static Optional<Dialect> dialect(Map<String, String> request) {
    Matcher version = VERSION.matcher(request.getOrDefault(VERSION_KEY, ""));
    String number = version.matches() ? version.group(1) + "." + version.group(2) : "";
    return dialectsOf(request.getOrDefault(PROTOCOL_KEY, "")).stream()
        .filter(dialect -> dialect.number().equals(number))
        .findFirst();
  }

  /** Whether a request is in a protocol that the worker speaks, but in another version of it. */
  static boolean isOtherVersion(Map<String, String> request) {
    return dialect(request).isEmpty()
        && !dialectsOf(request.getOrDefault(PROTOCOL_KEY, "")).isEmpty();
  }

  /** The answer to a request that has no dialect. */
  static Reply.Failure refusal(Map<String, String> request) {
    String protocol = request.getOrDefault(PROTOCOL_KEY, "an older protocol");
    if (!isOtherVersion(request)) {
      return Reply.Failure.of(
              "This worker speaks %s, but the client speaks %s. Use a client of one of those versions, or a newer fdl."
                  .formatted(WINDOWS, shown(protocol)),
              "protocol_not_supported",
              "UNIMPLEMENTED")
          .with(WINDOWS_KEY, WINDOWS);
    }
    List<Dialect> spoken = dialectsOf(protocol);
    String version = request.getOrDefault(VERSION_KEY, "with no version");
    String newest = protocol + " " + spoken.get(spoken.size() - 1).number();
    // Clients and their users search for "too old" and "too new".
    String advice =
        isLater(version, spoken.get(0))
            ? "The worker is too old (the client is too new). Upgrade fdl, or use a client of "
            : "The client is too old (the worker is too new). Upgrade it to one of ";
    String message =
        "%s: the client speaks %s %s, and this worker %s. %s%s."
            .formatted(UNSUPPORTED, protocol, shown(version), window(spoken), advice, newest);
    return Reply.Failure.of(message, UNSUPPORTED, "FAILED_PRECONDITION")
        .with(WINDOWS_KEY, WINDOWS)
        .with("vgi_rpc.error_details", details(protocol, message, request));
  }

  private static String details(String protocol, String message, Map<String, String> request) {
    Map<String, String> windows = new TreeMap<>(Map.of(WINDOWS_KEY, WINDOWS));
    Optional.ofNullable(request.get(CLIENT_WINDOWS_KEY))
        .ifPresent(clients -> windows.put(CLIENT_WINDOWS_KEY, shown(clients)));
    Map<String, String> violation =
        Map.of("type", "protocol_version", "subject", protocol, "description", message);
    return Json.text(
        List.of(
            Map.of("@type", "vgi_rpc.PreconditionFailure", "violations", List.of(violation)),
            Map.of("@type", "vgi_rpc.ErrorInfo", "metadata", windows)));
  }

  private static boolean isLater(String version, Dialect dialect) {
    Matcher parts = VERSION.matcher(version);
    return parts.matches()
        && Arrays.compare(numbers(parts.group(1) + "." + parts.group(2)), numbers(dialect.number()))
            > 0;
  }

  private static int[] numbers(String dotted) {
    return Stream.of(dotted.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
  }

  private static List<Dialect> dialectsOf(String protocol) {
    return Stream.of(Dialect.values())
        .filter(dialect -> dialect.protocol().equals(protocol))
        .toList();
  }

  private static String window(List<Dialect> dialects) {
    return dialects.get(0).number() + "-" + dialects.get(dialects.size() - 1).number();
  }

  /** Cuts a client's text, since the protocol allows only 4 KB for the details of an error. */
  private static String shown(String clientsText) {
    return Text.cut(Text.oneLine(clientsText), 200);
  }
}
