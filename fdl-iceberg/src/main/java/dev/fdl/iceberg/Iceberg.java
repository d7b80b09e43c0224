package dev.fdl.iceberg;

import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.text.WebAddress;
import dev.fdl.iceberg.internal.Contents;
import dev.fdl.iceberg.internal.Place;
import dev.fdl.iceberg.internal.RestAnswers;
import dev.fdl.iceberg.internal.StaticCatalog;
import dev.fdl.iceberg.internal.StoredExport;
import dev.fdl.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Writes Iceberg's metadata for a version into its repository, with a catalog made of static files.
 */
public final class Iceberg {
  private static final int ATTEMPTS = 10;

  private Iceberg() {}

  /**
   * Safe to repeat, and then writes only what is missing. The store stays the caller's to close.
   *
   * @param base the address at which readers will find the repository, if that is a web host
   */
  public static IcebergExport export(
      Store store, RepoOptions options, Revision revision, Optional<String> base) {
    Optional<String> web = base.map(WebAddress::root);
    RestAnswers answers =
        web.map(url -> RestAnswers.onWeb(url, Optional.empty()))
            .orElseGet(() -> new RestAnswers(new Place(store.location()), Map.of()));
    try (Repo repo = Repo.open(store, options.withKeepStoreOpen(true))) {
      if (repo.hosting().dataDir().toLowerCase(Locale.ROOT).startsWith(ExportedFile.FOLDER)) {
        throw new FdlException(
            "The export would go where this repository keeps its data, " + repo.hosting().dataDir(),
            "Show it with serve, which writes nothing.");
      }
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Version version = repo.resolve(revision);
        repo.hosting().requireWritable(List.of(version));
        if (repo.hosting().isExpired(version)) {
          throw new ExpiredException("Version " + version.label() + " has expired");
        }
        String name = nameOf(repo, revision, version);
        if (web.isEmpty()) {
          name = besideWebCatalog(store, options, revision, name, version);
        }
        StoredExport export = new StoredExport(store, repo, version, name, answers);
        // If the branch has moved, this may have overwritten the catalog of its newer version.
        if (Errors.onRows(() -> export.run(options.progress()))
            && (name.startsWith(version.id().text())
                || repo.resolve(revision).id().equals(version.id()))) {
          return result(
              web.orElse(store.location()) + ExportedFile.FOLDER + name, version, export, answers);
        }
      }
      throw new RefusedException(
          "Publishers or prunes kept changing the repository during the export",
          "Run it again when it is less busy.");
    }
  }

  /**
   * Readers on the web would fail on the publisher's own paths. So a catalog that was written for
   * them is brought up to date as it is, and this export gets another name.
   */
  private static String besideWebCatalog(
      Store store, RepoOptions options, Revision revision, String name, Version version) {
    Optional<String> base = Errors.call(new StaticCatalog(store, name)::base);
    if (base.isEmpty()) {
      return name;
    }
    export(store, options, revision, base);
    return version.id() + "/direct";
  }

  /** The address of a revision's catalog, on a server that has the repository at {@code base}. */
  public static String catalogAt(String base, Repo repo, Revision revision) {
    return WebAddress.root(base)
        + ExportedFile.FOLDER
        + nameOf(repo, revision, repo.resolve(revision));
  }

  /** A ref's catalog has its name, and follows it. Any other revision's has the version's id. */
  private static String nameOf(Repo repo, Revision revision, Version version) {
    String text =
        revision.text().strip().equals("HEAD") ? repo.defaultBranch() : revision.text().strip();
    return repo.refs().stream()
        .filter(
            ref ->
                revision.time().isEmpty() && (ref.name().equals(text) || ref.path().equals(text)))
        .map(Ref::name)
        .findFirst()
        .orElse(version.id().text());
  }

  private static IcebergExport result(
      String catalog, Version version, StoredExport export, RestAnswers answers) {
    List<IcebergExport.Table> tables = new ArrayList<>();
    export
        .tables()
        .forEach(
            (table, made) ->
                tables.add(
                    new IcebergExport.Table(
                        Contents.nameOf(table),
                        answers.place().locate(made.metadata()),
                        made.hasConvertedFiles()
                            ? IcebergExport.Mode.CONVERTED
                            : IcebergExport.Mode.DIRECT)));
    List<IcebergExport.Omission> leftOut =
        export.leftOut().entrySet().stream()
            .map(one -> new IcebergExport.Omission(one.getKey(), one.getValue()))
            .toList();
    return new IcebergExport(catalog, version, List.copyOf(tables), leftOut, answers.settings());
  }
}
