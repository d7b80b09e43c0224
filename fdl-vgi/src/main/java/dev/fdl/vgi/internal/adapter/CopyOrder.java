package dev.fdl.vgi.internal.adapter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.vgi.internal.protocol.Copying.FormatInfo;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.wire.Records;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code COPY} asks for. It is saved beside the rows, since later calls do not repeat it.
 *
 * @param base the branch's tip when the rows began to come; empty text if it had none
 */
record CopyOrder(
    String branch,
    String base,
    String schema,
    String table,
    String mode,
    String message,
    String author) {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\"./]++)";
  private static final Pattern TARGET =
      Pattern.compile("fdl://([^\"]+)/(?:" + PART + "\\.)?" + PART);
  private static final int MAX_TARGET_CHARS = 1000;

  /** The options, as they are declared. */
  private record Options(
      @Nullable String message, @Nullable String author, @Nullable String mode) {}

  /** The arguments as the client sends them back. */
  private record Bound(@Nullable Named args) {}

  private record Named(
      @Nullable String namedMessage, @Nullable String namedAuthor, @Nullable String namedMode) {}

  /** The format asks for its rows in order, so that the table keeps the query's. */
  static FormatInfo format() {
    return new FormatInfo(
        "fdl",
        "fdl_copy",
        Records.schemaOf(Options.class),
        "Commits the rows as one version",
        true);
  }

  static CopyOrder of(BindRequest request, Supplier<Author> defaultAuthor, Repo repo) {
    String destination = requireNonNull(request.copyTo()).filePath();
    Matcher target = TARGET.matcher(destination);
    if (destination.length() > MAX_TARGET_CHARS || !target.matches()) {
      throw new FdlException(
          Text.quote(destination) + " does not name a branch and a table",
          "Write it like 'fdl://main/main.towns', with double quotes around a name that has a dot or a slash.");
    }
    String schema = unquote(requireNonNullElse(target.group(2), "main"));
    String table = unquote(target.group(3));
    Named options =
        requireNonNullElse(
            Records.decode(Bound.class, request.arguments()).args(), new Named(null, null, null));
    String mode = requireNonNullElse(options.namedMode(), "append").toLowerCase(Locale.ROOT);
    if (!Set.of("append", "replace", "overwrite").contains(mode)) {
      throw new FdlException(
          Text.quote(mode) + " is not a mode", "Write mode 'append', 'replace' or 'overwrite'.");
    }
    String message =
        requireNonNullElse(
            options.namedMessage(),
            (mode.equals("append") ? "Append to " : "Replace ") + schema + "." + table);
    Author author =
        options.namedAuthor() == null ? defaultAuthor.get() : Author.parse(options.namedAuthor());
    CommitOptions.of(message).withAuthor(author).requireValid();
    String branch =
        target.group(1).equals("HEAD")
            ? repo.defaultBranch()
            : target.group(1).replaceFirst("^refs/heads/", "");
    return new CopyOrder(branch, "", schema, table, mode, message, author.toString());
  }

  private static String unquote(String name) {
    return name.startsWith("\"")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : name;
  }

  CopyOrder onto(Optional<Version> tip) {
    String id = tip.map(version -> version.id().text()).orElse("");
    return new CopyOrder(branch, id, schema, table, mode, message, author);
  }

  boolean replaces() {
    return !mode.equals("append");
  }

  boolean replacesOnlyWhatWasSeen() {
    return mode.equals("replace");
  }
}
