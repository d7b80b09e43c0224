package dev.fdl.serve.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import java.net.URI;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Decides who gets an answer. */
public final class Gate {
  private static final Pattern LOOPBACK =
      Pattern.compile("(.+\\.)?localhost\\.?|127(\\.\\d{1,3}){3}|\\[[0:]+:0*1]");

  private final boolean loopback;
  private final Set<String> ownNames = new HashSet<>();
  private final byte @Nullable [] tokenHash;

  public Gate(boolean loopback, String host, Optional<String> base, Optional<String> token) {
    this.loopback = loopback;
    ownNames.add(host.toLowerCase(Locale.ROOT));
    base.map(url -> URI.create(url).getRawAuthority().replaceFirst(":\\d*$", ""))
        .ifPresent(name -> ownNames.add(name.toLowerCase(Locale.ROOT)));
    this.tokenHash = token.isEmpty() ? null : DigestUtils.sha256(checked(token.get().strip()));
  }

  private static String checked(String token) {
    if (!token.matches("[!-~]{1,1024}")) {
      throw new FdlException(
          "The token cannot be sent in an HTTP header",
          "Use up to 1,024 ASCII letters, digits and signs, with no space.");
    }
    return token;
  }

  boolean needsToken() {
    return tokenHash != null;
  }

  /**
   * Refuses other host names on loopback, since a web page could point its own name at this
   * machine.
   */
  boolean knowsHost(Request request) {
    String name = String.valueOf(Request.getServerName(request)).toLowerCase(Locale.ROOT);
    return !loopback || ownNames.contains(name) || LOOPBACK.matcher(name).matches();
  }

  boolean admits(Request request) {
    // Hashes are of one length, so the time taken tells nothing of the token's.
    return tokenHash == null
        || MessageDigest.isEqual(
            tokenHash,
            DigestUtils.sha256(offered(request.getHeaders().get(HttpHeader.AUTHORIZATION))));
  }

  /**
   * Iceberg's readers fetch files as from S3, and so cannot send the token. The catalog gives them
   * this as a session token. It opens only data files, and does not tell the token.
   */
  Optional<String> fileToken() {
    return Optional.ofNullable(tokenHash).map(DigestUtils::sha256Hex);
  }

  boolean admitsToFiles(Request request) {
    String offered = requireNonNullElse(request.getHeaders().get("X-Amz-Security-Token"), "");
    return fileToken()
        .filter(
            token -> MessageDigest.isEqual(DigestUtils.sha256(token), DigestUtils.sha256(offered)))
        .isPresent();
  }

  private static String offered(@Nullable String authorization) {
    String[] words = requireNonNullElse(authorization, "").strip().split(" +", 2);
    if (words.length < 2) {
      return "";
    }
    if (words[0].equalsIgnoreCase("Basic")) {
      try {
        String pair = new String(Base64.getDecoder().decode(words[1]), UTF_8);
        return pair.contains(":") ? pair.substring(pair.indexOf(':') + 1) : "";
      } catch (IllegalArgumentException notBase64) {
        return "";
      }
    }
    return words[0].equalsIgnoreCase("Bearer") ? words[1] : "";
  }
}
