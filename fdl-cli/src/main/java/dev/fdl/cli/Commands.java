package dev.fdl.cli;

import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.read.BlameCommand;
import dev.fdl.cli.read.DiffCommand;
import dev.fdl.cli.read.ExportCommand;
import dev.fdl.cli.read.IcebergCommand;
import dev.fdl.cli.read.LogCommand;
import dev.fdl.cli.read.ServeCommand;
import dev.fdl.cli.read.ShowCommand;
import dev.fdl.cli.read.SiteCommand;
import dev.fdl.cli.read.SqlCommand;
import dev.fdl.cli.read.UrlCommand;
import dev.fdl.cli.read.VgiCommand;
import dev.fdl.cli.upkeep.CompactCommand;
import dev.fdl.cli.upkeep.ExpireCommand;
import dev.fdl.cli.upkeep.MirrorCommand;
import dev.fdl.cli.upkeep.PruneCommand;
import dev.fdl.cli.upkeep.RepairCommand;
import dev.fdl.cli.upkeep.VerifyCommand;
import dev.fdl.cli.write.CheckCommand;
import dev.fdl.cli.write.CheckoutCommand;
import dev.fdl.cli.write.CommitCommand;
import dev.fdl.cli.write.ConflictsCommand;
import dev.fdl.cli.write.DeclareCommand;
import dev.fdl.cli.write.FetchCommand;
import dev.fdl.cli.write.ImportCommand;
import dev.fdl.cli.write.InitCommand;
import dev.fdl.cli.write.LoadCommand;
import dev.fdl.cli.write.MergeCommand;
import dev.fdl.cli.write.PullCommand;
import dev.fdl.cli.write.PushCommand;
import dev.fdl.cli.write.RefCommand;
import dev.fdl.cli.write.RevertCommand;
import dev.fdl.cli.write.RunCommand;
import dev.fdl.cli.write.StatusCommand;
import dev.fdl.cli.write.SyncCommand;
import java.util.List;
import picocli.CommandLine;

/** The list of commands. */
final class Commands {
  private static final List<String> NAMES =
      List.of(
          "init",
          "run",
          "load",
          "export",
          "import",
          "checkout",
          "commit",
          "declare",
          "check",
          "push",
          "pull",
          "merge",
          "cherry-pick",
          "conflicts",
          "log",
          "url",
          "sql",
          "status",
          "show",
          "diff",
          "blame",
          "branch",
          "tag",
          "revert",
          "serve",
          "site",
          "iceberg",
          "compact",
          "expire",
          "prune",
          "verify",
          "repair",
          "mirror",
          "clone",
          "sync",
          "fetch",
          "vgi");

  private Commands() {}

  private static Object create(String name) {
    return switch (name) {
      case "init" -> new InitCommand();
      case "run" -> new RunCommand();
      case "load" -> new LoadCommand();
      case "export" -> new ExportCommand();
      case "import" -> new ImportCommand();
      case "checkout" -> new CheckoutCommand();
      case "commit" -> new CommitCommand();
      case "declare" -> new DeclareCommand();
      case "check" -> new CheckCommand();
      case "push" -> new PushCommand();
      case "pull" -> new PullCommand();
      case "merge" -> new MergeCommand.Merge();
      case "cherry-pick" -> new MergeCommand.CherryPick();
      case "conflicts" -> new ConflictsCommand();
      case "log" -> new LogCommand();
      case "url" -> new UrlCommand();
      case "serve" -> new ServeCommand();
      case "site" -> new SiteCommand();
      case "iceberg" -> new IcebergCommand();
      case "sql" -> new SqlCommand();
      case "compact" -> new CompactCommand();
      case "expire" -> new ExpireCommand();
      case "prune" -> new PruneCommand();
      case "verify" -> new VerifyCommand();
      case "repair" -> new RepairCommand();
      case "status" -> new StatusCommand();
      case "show" -> new ShowCommand();
      case "diff" -> new DiffCommand();
      case "blame" -> new BlameCommand();
      case "branch" -> new RefCommand.Branch();
      case "tag" -> new RefCommand.Tag();
      case "revert" -> new RevertCommand();
      case "mirror" -> new MirrorCommand.Mirror();
      case "clone" -> new MirrorCommand.Clone();
      case "sync" -> new SyncCommand();
      case "fetch" -> new FetchCommand();
      case "vgi" -> new VgiCommand();
      default -> throw new IllegalArgumentException(name);
    };
  }

  /** Reading a command's annotations takes time, so only the one that is named is set up. */
  static CommandLine parser(Fdl fdl, String... args) {
    CommandLine line = new CommandLine(fdl);
    boolean named = args.length > 0 && NAMES.contains(args[0]);
    for (String name : named ? List.of(args[0]) : NAMES) {
      CommandLine command = new CommandLine(create(name));
      // SQL may start with a comment.
      command.setUnmatchedOptionsArePositionalParams(name.equals("sql"));
      line.addSubcommand(command);
    }
    if (!named) {
      line.addSubcommand(new CommandLine.HelpCommand());
    }
    // A message may start with "@", or be the name of a command.
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setAllowSubcommandsAsOptionParameters(true);
  }
}
