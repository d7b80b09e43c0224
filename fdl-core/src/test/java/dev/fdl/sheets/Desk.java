package dev.fdl.sheets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.ExportOptions;
import dev.fdl.ImportOptions;
import dev.fdl.ImportResult;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A lake whose table {@code t} is exported, edited as text and imported. */
final class Desk implements AutoCloseable {
  final TestLake lake;
  final Path file;
  final Version base;

  Desk(Path folder, String declarations, String... setup) {
    lake = TestLake.in(folder);
    file = folder.resolve("t [1].csv");
    lake.sql(setup).repo().declare(lake.work(), declarations);
    base = lake.commit("Base");
  }

  String export() throws IOException {
    lake.repo()
        .exportTable(
            ExportOptions.of("t", file).withRevision(Revision.of(base.id())).withForce(true));
    return Files.readString(file);
  }

  /** Saves the file, and returns the options that import it. */
  ImportOptions save(String text) throws IOException {
    return save(text, UTF_8);
  }

  ImportOptions save(String text, Charset charset) throws IOException {
    Files.writeString(file, text, charset);
    return ImportOptions.of("t", file, "Import").withBase(Revision.of(base.id()));
  }

  ImportResult run(ImportOptions options) {
    return lake.repo().importTable(options);
  }

  /** Each row's cells, joined by bars. */
  List<String> rows(String revision, String table) {
    return lake
        .read(revision)
        .rows("SELECT COLUMNS(*)::VARCHAR FROM (FROM " + table + " ORDER BY ALL)")
        .stream()
        .map(row -> String.join("|", row))
        .toList();
  }

  List<String> rows() {
    return rows("main", "t");
  }

  @Override
  public void close() {
    lake.close();
  }
}
