package dev.fdl.cli.write;

import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.LoadOptions;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.cli.base.AuthorOption;
import dev.fdl.cli.base.CheckOption;
import dev.fdl.cli.base.RepoCommand;
import dev.fdl.cli.output.ChangeLines;
import dev.fdl.cli.output.LogLines;
import dev.fdl.cli.output.Views;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "load",
    description = "Publish a Parquet file's rows in a table, which is made if need be.",
    footer = {
      "  fdl load towns towns more.parquet",
      "  fdl load towns towns census.parquet --upsert --key name -m 'Recount'"
    })
public final class LoadCommand extends RepoCommand {
  @Parameters(index = "1", paramLabel = "TABLE", description = "Such as towns or sales.orders.")
  String table;

  @Parameters(index = "2", paramLabel = "FILE", description = "A Parquet file.")
  Path file;

  @Option(
      names = "--overwrite",
      description = "Replace the table's rows, instead of adding to them.")
  boolean overwrite;

  @Option(
      names = "--upsert",
      description = "Update the rows whose key the file has, and add the others.")
  boolean upsert;

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      description = "A column of the upsert's key. May be repeated. Default: the declared key.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--ref",
      paramLabel = "BRANCH",
      description = "The branch to write to. Default: the default branch.")
  Optional<String> ref = Optional.empty();

  @Option(
      names = {"-m", "--message"},
      paramLabel = "MESSAGE",
      description = "The new version's message, instead of the default.")
  Optional<String> message = Optional.empty();

  @Option(
      names = "--unless",
      paramLabel = "ID",
      description = "An earlier try whose outcome is unknown. If it was published, load nothing.")
  List<String> unless = new ArrayList<>();

  @Mixin AuthorOption author;
  @Mixin CheckOption checks;

  @Override
  public void run() {
    if (overwrite && upsert) {
      throw misuse("Give either --overwrite or --upsert.");
    }
    LoadOptions.Mode mode =
        overwrite
            ? LoadOptions.Mode.OVERWRITE
            : upsert ? LoadOptions.Mode.UPSERT : LoadOptions.Mode.APPEND;
    String verb = overwrite ? "Overwrite " : upsert ? "Upsert into " : "Append to ";
    CommitOptions commit =
        CommitOptions.of(message.orElse(verb + table)).withAuthor(author.resolve(fdl));
    LoadOptions options =
        LoadOptions.of(mode, table, file, commit)
            .withBranch(ref)
            .withKey(key)
            .withUnless(unless.stream().map(VersionId::new).toList());
    try (Repo repo = checks.applyTo(open())) {
      Optional<Version> made = repo.load(options);
      // A version's label takes requests, which JSON can do without.
      print(
          Views.made(made),
          made.filter(version -> !json)
              .map(
                  version ->
                      LogLines.pushed(version, repo.names()) + ChangeLines.below(version.changes()))
              .orElse("Nothing changed"));
    }
  }

  @Override
  public List<String> waysPast(FdlException failure) {
    return failure instanceof OutcomeUnknownException unknown
        ? unknown.version().map(id -> again("--unless " + id)).stream().toList()
        : super.waysPast(failure);
  }
}
