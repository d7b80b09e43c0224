package dev.fdl.internal.ops;

import dev.fdl.AttachOptions;
import dev.fdl.Attachment;
import dev.fdl.FdlException;
import dev.fdl.common.sql.DatabaseName;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.reading.VersionView;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Writes what an analyst pastes, for the address at which they read the repository. */
public final class Attachments {
  /** DuckDB puts a path in a URL as it is, and a server reads these characters as syntax. */
  private static final Pattern BREAKS_URLS = Pattern.compile("[%?#]");

  private Attachments() {}

  public static Attachment of(Storage repo, AttachOptions options) throws IOException {
    String root = options.base().map(Attachments::root).orElse(repo.store().location());
    Versions versions = repo.versions();
    Resolver resolver = new Resolver(versions);
    Resolver.Target target = resolver.resolve(options.revision());
    VersionRecord version = versions.requireLive(resolver.require(target));
    String wanted = options.name().orElseGet(() -> DatabaseName.of(root));
    Optional<String> tie =
        wanted.equalsIgnoreCase("lake") || version.takesAnyName()
            ? Optional.empty()
            : nameWarning(versions, version);
    String name = tie.isPresent() && options.name().isEmpty() ? "lake" : wanted;
    String url = root + version.catalog().key();
    String dataPath = root + repo.config().dataDir();
    String sql =
        options.follow()
            ? AttachSql.following(
                root,
                branchOf(target, resolver.metPin()),
                version.catalog().key().name(),
                dataPath,
                name)
            : AttachSql.readOnly(url, dataPath, name);
    List<String> warnings = new ArrayList<>();
    if (WebAddress.isWeb(root)) {
      warning(versions, version).ifPresent(warnings::add);
    }
    if (options.name().isPresent()) {
      tie.ifPresent(warnings::add);
    }
    return new Attachment(
        version, url, sql, warnings.stream().reduce((one, other) -> one + " " + other));
  }

  private static Optional<String> nameWarning(Versions versions, VersionRecord version)
      throws IOException {
    try (LakeView lake = VersionView.open(versions, version)) {
      List<Named> tied = lake.tiedToLakeName();
      return tied.stream()
          .findFirst()
          .map(
              first ->
                  "The SQL of %s%s may fail unless the database is called \"lake\". Attach it as lake (--as lake)."
                      .formatted(
                          Text.quote(first.schema() + "." + first.name()),
                          tied.size() > 1 ? " and " + (tied.size() - 1) + " more" : ""));
    } catch (FdlException | SQLException unreadable) {
      // The address is right all the same, and may be wanted to look into the damage.
      return Optional.empty();
    }
  }

  private static RefName branchOf(Resolver.Target target, boolean isPinned) {
    return target
        .branch()
        .filter(branch -> !isPinned)
        .orElseThrow(
            () ->
                new FdlException(
                    "Only a branch can be followed, and this revision names one fixed version",
                    "Give just a branch's name, or attach that version without following."));
  }

  private static String root(String base) {
    if (WebAddress.isWeb(base)) {
      return WebAddress.root(base);
    }
    if (base.contains("://")) {
      WebAddress.refuseSecrets(base);
    } else if (!base.matches("(?s)([/\\\\~]|[A-Za-z]:[/\\\\]).*")) {
      throw new FdlException(
          "The base is neither a URL nor an absolute path", "Write it as https://host/path/.");
    }
    return base.endsWith("/") ? base : base + "/";
  }

  /** Says so if a static host would not find some of this version's files for DuckDB. */
  public static Optional<String> warning(Versions versions, VersionRecord version)
      throws IOException {
    List<Key> files =
        versions.files(version).stream()
            .filter(key -> BREAKS_URLS.matcher(key.path()).find())
            .toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        ("On a static host DuckDB will not find %s, such as %s: it does not escape a \"%%\", \"?\""
                + " or \"#\" in a partition's or file's name. Read the lake through fdl serve or"
                + " s3://. Unless the option hive_file_pattern is on, fdl compact --all gives"
                + " partitions' files plain names.")
            .formatted(Text.count(files.size(), "data file"), Text.oneLine(files.get(0).path())));
  }
}
