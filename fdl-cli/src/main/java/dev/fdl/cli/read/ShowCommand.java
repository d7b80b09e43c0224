package dev.fdl.cli.read;

import static java.util.stream.Collectors.joining;

import dev.fdl.Change;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Size;
import dev.fdl.TableInfo;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.base.RevisionOptions;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.Columns;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.output.Views;
import dev.fdl.common.json.JsonObject;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Show a version: who made it, what it changed, and its tables.",
    footer = {"  fdl show towns", "  fdl show towns v3 --json"})
public final class ShowCommand extends RepoCommand {
  @Parameters(index = "1", arity = "0..1", paramLabel = "REV", description = "The version.")
  Optional<String> named = Optional.empty();

  @Mixin RevisionOptions revision;

  /** An expired version has no catalog, so its tables are left out. */
  private record Details(
      List<JsonObject> changes,
      Optional<List<TableJson>> tables,
      Optional<Views.Declared> declarations) {}

  private record TableJson(
      String schema,
      String name,
      Optional<String> comment,
      long rows,
      long files,
      long bytes,
      List<TableInfo.ColumnInfo> columns) {}

  @Override
  public void run() {
    Revision wanted = revision.revision(this, named);
    try (Repo repo = open()) {
      LogEntry entry =
          repo.log(LogOptions.of(Revision.of(repo.resolve(wanted).id())).withLimit(1)).get(0);
      List<Change> changes = repo.changes(entry.version());
      List<TableInfo> tables = List.of();
      Optional<List<TableJson>> listed = Optional.empty();
      Optional<Views.Declared> declared = Optional.empty();
      if (!entry.expired()) {
        tables = repo.tables(entry.version());
        listed = Optional.of(tables.stream().map(ShowCommand::json).toList());
        try (LakeView lake = repo.read(entry.version())) {
          declared =
              Optional.of(lake.declarations())
                  .filter(any -> !any.toToml().isEmpty())
                  .map(Views::declared);
        }
      }
      print(
          Views.entry(entry).with(new Details(Views.changes(changes), listed, declared)),
          describe(entry, repo.names(), changes, tables, declared));
    }
  }

  private static List<String> about(Views.Declared declared) {
    List<String> lines = new ArrayList<>();
    declared.title().ifPresent(title -> lines.add("  Title:    " + Terminal.oneLine(title)));
    declared.license().ifPresent(license -> lines.add("  License:  " + Terminal.oneLine(license)));
    declared.source().ifPresent(source -> lines.add("  Source:   " + Terminal.oneLine(source)));
    declared
        .description()
        .ifPresent(
            text ->
                text.strip().lines().forEach(line -> lines.add(("    " + line).stripTrailing())));
    return lines;
  }

  private static TableJson json(TableInfo table) {
    Size size = table.size();
    return new TableJson(
        table.schema(),
        table.name(),
        table.comment(),
        size.rows(),
        size.files(),
        size.bytes(),
        table.columns());
  }

  private static String describe(
      LogEntry entry,
      VersionNames names,
      List<Change> changes,
      List<TableInfo> tables,
      Optional<Views.Declared> declared) {
    Version version = entry.version();
    StringJoiner lines = new StringJoiner("\n");
    lines.add((names.name(version) + " " + version.id() + " " + LogLines.marks(entry)).strip());
    lines.add("Author:  " + Terminal.oneLine(version.author().toString()));
    lines.add("Date:    " + LogLines.time(version.createdAt()));
    version.parents().forEach(parent -> lines.add("Parent:  " + parent));
    version.pickedFrom().ifPresent(source -> lines.add("Picked from: " + source));
    version.undoes().ifPresent(undone -> lines.add("Undoes:  " + undone));
    version
        .meta()
        .forEach((key, value) -> lines.add("Meta:    " + Terminal.oneLine(key + "=" + value)));
    lines.add("");
    version.message().strip().lines().forEach(line -> lines.add(("    " + line).stripTrailing()));
    declared
        .map(ShowCommand::about)
        .filter(about -> !about.isEmpty())
        .ifPresent(about -> lines.add("\nAbout:\n" + String.join("\n", about)));
    if (!changes.isEmpty()) {
      lines.add("\nChanges:" + ChangeLines.below(changes));
    }
    if (!tables.isEmpty()) {
      lines.add("\nTables:");
    }
    for (TableInfo table : tables) {
      String name = Terminal.oneLine(table.schema() + "." + table.name());
      String key =
          declared.stream()
              .flatMap(all -> all.tables().stream())
              .filter(
                  rules ->
                      !rules.key().isEmpty()
                          && rules.schema().equals(Named.fold(table.schema()))
                          && rules.name().equals(Named.fold(table.name())))
              .map(rules -> ", key " + Terminal.oneLine(String.join(", ", rules.key())))
              .collect(joining());
      lines.add("  " + name + ": " + ChangeLines.size(table.size()) + key);
      List<List<String>> columns = new ArrayList<>();
      for (TableInfo.ColumnInfo column : table.columns()) {
        String type = column.type() + (column.nullable() ? "" : " not null");
        columns.add(List.of(Terminal.oneLine(column.name()), Terminal.oneLine(type)));
      }
      Columns.align(columns).forEach(line -> lines.add("    " + line));
    }
    return lines.toString();
  }
}
