package dev.fdl.cli.read;

import static java.util.stream.Collectors.joining;

import dev.fdl.Change;
import dev.fdl.CheckResult;
import dev.fdl.Input;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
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
import dev.fdl.common.text.CheckText;
import dev.fdl.lake.Declarations;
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

  @Override
  public void run() {
    Revision wanted = revision.revision(this, named);
    try (Repo repo = open()) {
      LogEntry entry =
          repo.log(LogOptions.of(Revision.of(repo.resolve(wanted).id())).withLimit(1)).get(0);
      List<Change> changes = repo.changes(entry.version());
      JsonObject result = Views.entry(entry).with("changes", Views.changes(changes));
      String text = describe(entry, repo.names());
      if (entry.expired()) {
        // An expired version has no catalog, and so no tables or declarations.
        print(result, text + changesSection(changes));
        return;
      }
      List<TableInfo> tables = repo.tables(entry.version());
      try (LakeView lake = repo.read(entry.version())) {
        Declarations declared = lake.declarations();
        result = result.with("tables", tables.stream().map(ShowCommand::json).toList());
        print(
            declared.toToml().isEmpty()
                ? result
                : result.with("declarations", Views.declared(declared)),
            text
                + aboutSection(declared)
                + changesSection(changes)
                + tablesSection(tables, declared));
      }
    }
  }

  private static String aboutSection(Declarations declared) {
    StringJoiner lines = new StringJoiner("\n", "\n\nAbout:\n", "").setEmptyValue("");
    declared.title().ifPresent(title -> lines.add("  Title:    " + Terminal.oneLine(title)));
    declared.license().ifPresent(license -> lines.add("  License:  " + Terminal.oneLine(license)));
    declared.source().ifPresent(source -> lines.add("  Source:   " + Terminal.oneLine(source)));
    declared.description().ifPresent(text -> addIndented(lines, text));
    return lines.toString();
  }

  private static void addIndented(StringJoiner lines, String text) {
    text.strip().lines().forEach(line -> lines.add(("    " + line).stripTrailing()));
  }

  private static JsonObject json(TableInfo table) {
    return JsonObject.of("schema", table.schema())
        .with("name", table.name())
        .with("comment", table.comment())
        .with("rows", table.size().rows())
        .with("files", table.size().files())
        .with("bytes", table.size().bytes())
        .with("columns", table.columns());
  }

  private static String describe(LogEntry entry, VersionNames names) {
    Version version = entry.version();
    StringJoiner lines = new StringJoiner("\n");
    lines.add((names.name(version) + " " + version.id() + " " + LogLines.marks(entry)).strip());
    lines.add("Author:  " + Terminal.oneLine(version.author().toString()));
    lines.add("Date:    " + LogLines.time(version.createdAt()));
    lines.add("Pin:     " + version.pin());
    version.parents().forEach(parent -> lines.add("Parent:  " + parent));
    version.pickedFrom().ifPresent(source -> lines.add("Picked from: " + source));
    version.undoes().ifPresent(undone -> lines.add("Undoes:  " + undone));
    for (Input input : version.inputs()) {
      lines.add(
          "Input:   "
              + Terminal.oneLine(
                  "%s=%s@%s@%s (v%d)"
                      .formatted(
                          input.name(),
                          input.repository(),
                          input.version(),
                          input.pin(),
                          input.seq())));
    }
    version.checks().stream()
        .filter(check -> check.outcome() == CheckResult.Outcome.WARNED)
        .forEach(check -> lines.add("Warning: " + CheckText.of(check)));
    version
        .meta()
        .forEach((key, value) -> lines.add("Meta:    " + Terminal.oneLine(key + "=" + value)));
    lines.add("");
    addIndented(lines, version.message());
    return lines.toString();
  }

  private static String changesSection(List<Change> changes) {
    return changes.isEmpty() ? "" : "\n\nChanges:" + ChangeLines.below(changes);
  }

  private static String tablesSection(List<TableInfo> tables, Declarations declared) {
    StringJoiner lines = new StringJoiner("\n", "\n\nTables:\n", "").setEmptyValue("");
    for (TableInfo table : tables) {
      String name = Terminal.oneLine(table.schema() + "." + table.name());
      String key =
          declared.tables().stream()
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
