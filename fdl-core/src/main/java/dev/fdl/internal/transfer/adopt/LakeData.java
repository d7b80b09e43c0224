package dev.fdl.internal.transfer.adopt;

import dev.fdl.AdoptOptions;
import dev.fdl.FdlException;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.text.WebAddress;
import dev.fdl.internal.ducklake.adopt.CatalogCopy;
import dev.fdl.internal.ducklake.adopt.Relocation;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.transfer.Original;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files of a plain DuckLake, on this machine or in stores. It only reads. */
final class LakeData implements LakeSource {
  private static final Pattern URL = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]*://[^/]+/)(.*)");

  private final AdoptOptions options;
  private final CatalogCopy catalog;
  private final String recordedPath;
  private final Path catalogFolder;
  private final Map<String, Store> stores = new ConcurrentHashMap<>();

  LakeData(AdoptOptions options, Scratch scratch) throws IOException, SQLException {
    this.options = options;
    this.catalog = new CatalogCopy(options.catalog().orElseThrow(), scratch);
    this.recordedPath = asFolder(catalog.setting("data_path").orElse("./"));
    this.catalogFolder = LocalFiles.parent(options.catalog().orElseThrow().toRealPath());
  }

  @Override
  public CatalogCopy catalog() {
    return catalog;
  }

  @Override
  public String dataPath() {
    return recordedPath;
  }

  @Override
  public String hintForMissing() {
    return "If its data has moved, say where it is now (--from-data). Otherwise put them back.";
  }

  /** A repository's data folder as a URL or a path with no link in it. */
  static String realFolder(Storage repo) throws IOException {
    return repo.store().folder().isEmpty()
        ? repo.dataPath()
        : asFolder(real(Path.of(repo.dataPath())).toString());
  }

  static String asFolder(String path) {
    return path.isEmpty() || path.endsWith("/") ? path : path + "/";
  }

  @Override
  public String folder() throws IOException {
    String now = moved(recordedPath);
    return isUrl(now) ? now : asFolder(real(local(now)).toString());
  }

  /** Resolves the links in as much of a path as exists. */
  static Path real(Path path) throws IOException {
    Path parent = path.getParent();
    return parent == null || Files.exists(path)
        ? path.toRealPath()
        : real(parent).resolve(path.getFileName());
  }

  @Override
  public String moved(String location) {
    return options.dataPath().isPresent() && location.startsWith(recordedPath)
        ? asFolder(options.dataPath().get()) + location.substring(recordedPath.length())
        : location;
  }

  @Override
  public Optional<Original> find(Relocation.Move move) throws IOException {
    String location = moved(move.from());
    if (!isUrl(location)) {
      Path file = local(location);
      Original original =
          new Original(
              file.toString(),
              () -> Optional.of(Files.newInputStream(file)),
              move.size(),
              Optional.empty());
      return Files.isRegularFile(file) ? Optional.of(original) : Optional.empty();
    }
    Matcher parts = URL.matcher(location);
    if (!parts.matches() || location.contains("?")) {
      throw new FdlException(
          "The lake has a file at a URL that has no host, or has a query",
          "Copy its data to a folder, and give that as its data path.");
    }
    Store store = stores.computeIfAbsent(parts.group(1), this::open);
    Key key = new Key(parts.group(2));
    return store
        .stat(key)
        .map(found -> new Original(location, () -> store.open(key), move.size(), Optional.empty()));
  }

  private Store open(String root) {
    WebAddress.refuseSecrets(root);
    if (options.stores().isEmpty()) {
      throw new FdlException(
          "The lake has files in " + root, "Say how to open that, with AdoptOptions.withStores.");
    }
    return options.stores().get().apply(root);
  }

  private static boolean isUrl(String location) {
    return location.contains("://") && !location.startsWith("file:");
  }

  /** DuckDB takes a relative path from wherever it ran, which is often beside the catalog. */
  private Path local(String location) {
    Path path = Path.of(location.replaceFirst("^file:(//(localhost)?)?(?=/)", ""));
    if (location.startsWith("~/")) {
      return Path.of(System.getProperty("user.home"), location.substring(2));
    }
    return Files.exists(path) ? path.toAbsolutePath() : catalogFolder.resolve(path);
  }

  @Override
  public void close() throws IOException {
    for (Store store : stores.values()) {
      store.close();
    }
  }
}
