package dev.fdl.serve.internal.pages;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.sql.DatabaseName;
import dev.fdl.iceberg.Snippet;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.Named;
import dev.fdl.serve.internal.history.VersionDetails;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The statements that a reader pastes to query a version. The template writes them in SQL, Python
 * and R.
 */
final class AttachBox {
  /** The page's script puts its own address in the place of this. */
  private static final String ROOT = "{root}";

  private AttachBox() {}

  /** Empty unless the version is readable. The first query reads its first table or view. */
  static Optional<Model> of(Edition edition, VersionDetails details) {
    Optional<Named> first =
        Stream.<Named>concat(details.tables().stream(), details.views().stream()).findFirst();
    return details.isReadable() ? Optional.of(of(edition, details, first)) : Optional.empty();
  }

  static Model of(Edition edition, VersionDetails details, Optional<Named> queried) {
    Repo repo = edition.pages.repo;
    Address address = edition.address;
    // This is the name that `fdl url --attach` gives.
    String name =
        details.needsLakeName()
            ? "lake"
            : DatabaseName.of(address.guessed() ? repo.location() : address.base());
    List<Model> setup = new ArrayList<>();
    if (address.token()) {
      String secret =
          "CREATE OR REPLACE SECRET %s_token (TYPE http, BEARER_TOKEN 'your token', SCOPE %s);";
      setup.add(line("secret", address, base -> secret.formatted(name, literal(base))));
    }
    setup.add(
        line("attach", address, base -> repo.hosting().attach(details.version(), name, base)));
    String query =
        queried
            .map(table -> "FROM " + SqlNames.of(table, name) + " LIMIT 10;")
            .orElse("SHOW ALL TABLES;");
    return Model.of("number", edition.timeline.names().name(details.version()))
        .with("database", name)
        .with("setup", setup)
        .with("query", code(query))
        .with("iceberg", iceberg(edition, details, queried))
        .with("needsToken", address.token())
        .with("needsAddress", address.equals(Address.UNKNOWN))
        .with("failsOnStaticHost", details.failsOnStaticHost())
        .with("mirror", line("", address, base -> "fdl mirror " + base + " " + name));
  }

  /**
   * A static host has a catalog only for what was exported, so a site shows only the declared
   * branches'.
   */
  private static Optional<Model> iceberg(
      Edition edition, VersionDetails details, Optional<Named> queried) {
    Version version = details.version();
    Optional<String> catalog =
        edition.onServer
            ? Optional.of(edition.address.base() + ExportedFile.FOLDER + version.id())
            : details
                .declarations()
                .flatMap(Declarations::iceberg)
                .flatMap(
                    rules ->
                        rules
                            .base()
                            .flatMap(
                                base ->
                                    edition.timeline.refsAt(version.id()).stream()
                                        .map(Ref::name)
                                        .filter(rules.branches()::contains)
                                        .findFirst()
                                        .map(name -> base + ExportedFile.FOLDER + name)));
    return queried
        .filter(details.tables()::contains)
        .flatMap(
            table ->
                catalog.map(
                    url ->
                        Model.of("catalog", url)
                            .with(
                                "engines",
                                Snippet.all(
                                        url,
                                        List.of(table.schema(), table.name()),
                                        edition.address.token())
                                    .stream()
                                    .map(
                                        snippet ->
                                            Model.of("engine", snippet.engine())
                                                .with("code", snippet.code()))
                                    .toList())));
  }

  /**
   * A line that holds the address. If that is a guess, the line also has a template for the page's
   * script.
   */
  private static Model line(String id, Address address, UnaryOperator<String> at) {
    Model line = code(at.apply(address.base())).with("id", id);
    return address.guessed() ? line.with("template", code(at.apply(ROOT))) : line;
  }

  /** A statement as it is, and as a string in Python or R, which write theirs alike. */
  private static Model code(String text) {
    String escaped =
        text.replaceFirst(";$", "")
            .replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n");
    return Model.of("text", text).with("quoted", '"' + escaped + '"');
  }
}
