package dev.fdl.iceberg;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.WebAddress;
import dev.fdl.iceberg.internal.Contents;
import dev.fdl.iceberg.internal.LeftOut;
import dev.fdl.iceberg.internal.RestAnswers;
import dev.fdl.iceberg.internal.TemporaryExports;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The read side of Iceberg's REST protocol, for a server that also gives the repository's data
 * files. It writes nothing to the repository. Safe to share between threads.
 */
public final class IcebergCatalog implements AutoCloseable {
  private static final Pattern PATH =
      Pattern.compile(ExportedFile.FOLDER + "(.+?)/v1/(config|namespaces(?:/.*?)?)/?");

  /** An HTTP status, and the JSON that goes with it. */
  public record Answer(int status, String json) {}

  private final Repo repo;
  private final TemporaryExports exports;

  /** The repository stays the caller's to close. */
  public IcebergCatalog(Repo repo) {
    this.repo = repo;
    this.exports = new TemporaryExports(repo);
  }

  /** Whether a request's path, as it was sent and without its first slash, is one of a catalog. */
  public static boolean answers(String path) {
    return PATH.matcher(path).matches();
  }

  /**
   * Answers a GET of such a path.
   *
   * @param base the repository's address, as the reader knows it
   * @param fileToken what the reader must send for a file, as S3's session token
   */
  public Answer get(String path, String query, String base, Optional<String> fileToken) {
    Matcher parts = PATH.matcher(path);
    try {
      Optional<Version> version =
          parts.matches() ? find(WebAddress.decoded(parts.group(1))) : Optional.empty();
      if (version.isEmpty()) {
        return error(
            404, "NoSuchWarehouseException", "This repository has no such branch, tag or version.");
      }
      return Errors.onRows(
          () -> get(version.get(), parts.group(2), query, RestAnswers.onWeb(base, fileToken)));
    } catch (ExpiredException e) {
      return error(410, "GoneException", "This version has expired.");
    } catch (LeftOut e) {
      return error(400, "BadRequestException", "Iceberg cannot show this: " + e.reason());
    }
  }

  private Optional<Version> find(String revision) {
    try {
      return repo.find(Revision.of(revision));
    } catch (FdlException e) {
      // A store that fails must not pass for a branch that is absent.
      if (e.getCause() != null || e instanceof DamageException) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Answer get(Version version, String path, String query, RestAnswers answers)
      throws IOException, SQLException {
    Contents contents = exports.contents(version);
    if (path.equals("config")) {
      return ok(answers.config(version.id()));
    } else if (path.equals("namespaces") && query.matches("(.*&)?parent=[^&].*")) {
      return ok(RestAnswers.namespaces(List.of()));
    }
    // Some clients send a space as a plus, as forms do.
    for (String spelling :
        List.of(WebAddress.decoded(path), WebAddress.decoded(path.replace("+", " ")))) {
      JsonObject listing = answers.listings(contents.schemas(), contents.tables()).get(spelling);
      if (listing != null) {
        return ok(listing);
      }
      for (Table table : contents.tables()) {
        if (RestAnswers.pathOf(table).equals(spelling)) {
          Key key = exports.metadata(version, table);
          Path metadata =
              exports.file(key).orElseThrow(() -> new ExpiredException("The version has expired"));
          return ok(answers.table(key, Files.readAllBytes(metadata), repo.hosting().dataDir()));
        }
      }
    }
    String[] names = WebAddress.decoded(path).split("/", 4);
    if (names.length < 4) {
      return error(404, "NoSuchNamespaceException", "This version has no such schema.");
    }
    String reason = contents.leftOut().get(names[1] + "." + names[3]);
    return reason == null
        ? error(404, "NoSuchTableException", "This version has no such table.")
        : error(400, "BadRequestException", "Iceberg cannot show this: " + reason);
  }

  private static Answer ok(JsonObject json) {
    return new Answer(200, Json.text(json));
  }

  private static Answer error(int status, String type, String message) {
    return new Answer(status, Json.text(RestAnswers.error(status, type, message)));
  }

  /** The file at a request's path, if it is one that a loaded table needs. It never changes. */
  public Optional<Path> file(String path) {
    return Key.isValid(path) ? exports.file(new Key(path)) : Optional.empty();
  }

  @Override
  public void close() {
    Errors.run(exports::close);
  }
}
