package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The Parquet files that a transaction's user hands over, as the repository has them. */
final class TransactionFiles {
  private final Storage repo;
  private final Set<Key> copied = new HashSet<>();

  /** By table, where an engine was told to write. No other writer knows these names. */
  private final Map<String, String> folders = new HashMap<>();

  TransactionFiles(Storage repo) {
    this.repo = repo;
  }

  /** Where an engine writes for a table, whose own folder is given below the data folder. */
  String location(String table, String tableFolder) throws IOException {
    return repo.store().location() + start(table, tableFolder, "/");
  }

  /**
   * The start of the keys of an engine's files. They lie beside DuckLake's own, whose compaction
   * cannot join a partition's files across folders.
   */
  String keyStart(String table, String tableFolder) throws IOException {
    return start(table, tableFolder, "-");
  }

  private String start(String table, String tableFolder, String end) throws IOException {
    String start =
        folders.computeIfAbsent(
            table,
            name -> repo.config().dataDir() + tableFolder + "added-" + repo.ids().next() + end);
    Optional<Path> root = repo.store().folder();
    if (root.isPresent()) {
      Files.createDirectories(root.get().resolve(start.substring(0, start.lastIndexOf('/'))));
    }
    return start;
  }

  private void list(Consumer<Store.Entry> each) throws IOException {
    for (String start : folders.values()) {
      if (start.endsWith("/")) {
        repo.list(start, each);
      } else {
        repo.store().listStarting(start, each);
      }
    }
  }

  /** Copies into the table's folder all but those at its {@link #location}. */
  List<Key> bringIn(String table, String tableFolder, List<Path> files) throws IOException {
    Optional<Path> own =
        Optional.ofNullable(folders.get(table))
            .flatMap(folder -> repo.store().folder().map(root -> root.resolve(folder)));
    List<Key> keys = new ArrayList<>();
    for (Path given : requireSome(files)) {
      Path file = requireFile(given);
      if (own.filter(file::startsWith).isPresent()) {
        keys.addAll(
            written(
                table,
                List.of(own.get().relativize(file).toString().replace(File.separatorChar, '/'))));
      } else {
        Key key =
            new Key(
                repo.config().dataDir()
                    + tableFolder
                    + "ducklake-"
                    + repo.ids().next()
                    + ".parquet");
        copied.add(key);
        repo.put(key, Body.of(file));
        keys.add(key);
      }
    }
    return keys;
  }

  /** The files with these names below a table's {@link #location}. */
  List<Key> written(String table, List<String> names) {
    String folder = folders.get(table);
    for (String name : requireSome(names)) {
      if (folder == null || !Key.isValid(name)) {
        throw new FdlException(
            Text.quote(name)
                + " is not the name of a file below the transaction's location for "
                + Text.quote(table),
            "Ask for that table's location, write there, and give a name such as part-0.parquet.");
      }
    }
    return names.stream().map(name -> new Key(folder + name)).toList();
  }

  /** All that were copied in or written for the transaction, be they used or not. */
  Set<Key> all() throws IOException {
    Set<Key> all = new HashSet<>(copied);
    list(file -> all.add(file.key()));
    return all;
  }

  /** Refuses unless these files were written, with these sizes. */
  void requireWhole(Map<Key, Long> sizes) throws IOException {
    Map<Key, Long> missing = new TreeMap<>(sizes);
    list(file -> missing.remove(file.key(), file.size()));
    if (!missing.isEmpty()) {
      throw new FdlException(
          "These files are missing, or are not as they were written:"
              + Text.indentedList(missing.keySet().stream().map(repo::locate).toList()),
          "Nothing was published. Write them again, from machines that all see the repository at this address.");
    }
  }

  static Path requireFile(Path given) {
    if (!Files.isRegularFile(given)) {
      throw new FdlException(given + " is not a file", "Give the paths of Parquet files.");
    }
    return given.toAbsolutePath().normalize();
  }

  private static <T> List<T> requireSome(List<T> files) {
    if (files.isEmpty()) {
      throw new FdlException("No file was given", "Give at least one Parquet file.");
    }
    return files;
  }
}
