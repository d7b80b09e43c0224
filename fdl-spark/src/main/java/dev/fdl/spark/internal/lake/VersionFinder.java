package dev.fdl.spark.internal.lake;

import dev.fdl.Progress;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Transaction;
import dev.fdl.Version;
import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.Location;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.stores.Stores;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The repository behind one Spark catalog. Finds the versions that queries name. */
public final class VersionFinder {
  private final String prefix;
  private final Location location;
  private final Revision ref;
  private final RepoOptions options;

  /** Each query's versions. Spark loads its tables one by one, and a branch may move in between. */
  private final Map<QueryPlanningTracker, Map<String, Optional<LakeVersion>>> pinned =
      Collections.synchronizedMap(new WeakHashMap<>());

  private @Nullable Repo repository;

  private VersionFinder(String prefix, Location location, Revision ref, RepoOptions options) {
    this.prefix = prefix;
    this.options = options;
    this.location = location;
    this.ref = ref;
  }

  public static VersionFinder configured(String catalog, CaseInsensitiveStringMap options) {
    String prefix = "spark.sql.catalog." + catalog + ".";
    Set<String> known = new TreeSet<>(Stores.optionNames());
    known.addAll(List.of("repo", "ref", "message", "author", "extension.dir"));
    for (String option : options.keySet()) {
      // Spark itself reads defaultDatabase.
      if (!known.contains(option) && !option.equals("defaultdatabase")) {
        throw new QueryFailure(
            "Unknown setting " + prefix + option, "Use " + String.join(", ", known) + ".");
      }
    }
    String url = options.getOrDefault("repo", "");
    if (url.isBlank()) {
      throw new QueryFailure(
          "The catalog " + catalog + " names no repository",
          "Set " + prefix + "repo to the repository's folder or URL.");
    }
    Optional<Path> extensions =
        Optional.ofNullable(
                options.getOrDefault("extension.dir", System.getenv("FDL_EXTENSION_DIR")))
            .filter(folder -> !folder.isEmpty())
            .map(Path::of);
    return new VersionFinder(
        prefix,
        Location.of(url, options),
        Revision.of(options.getOrDefault("ref", "HEAD")),
        RepoOptions.defaults().withExtensionDir(extensions).withProgress(new Notes()));
  }

  private static final class Notes implements Progress {
    @Override
    public void update(String task, long done, long total) {}

    @Override
    public void note(String text) {
      LoggerFactory.getLogger("dev.fdl.spark").warn("{}", text);
    }
  }

  public Location location() {
    return location;
  }

  /**
   * One of the catalog's settings as the session has it now, so that each statement can have its
   * own.
   */
  public Optional<String> setting(String name) {
    return Optional.of(SQLConf.get().getConfString(prefix + name, ""))
        .filter(value -> !value.isBlank());
  }

  public Transaction begin() {
    Repo repo = repository();
    String branch =
        ref.text().equals("HEAD")
            ? repo.defaultBranch()
            : ref.text().replaceFirst("^(refs/)?heads/", "");
    if (!branch.equals(repo.defaultBranch())
        && repo.refs().stream()
            .noneMatch(known -> known.kind() == Ref.Kind.BRANCH && known.name().equals(branch))) {
      throw new QueryFailure(
          "Spark writes only to a branch, and " + Text.quote(ref.text()) + " is none",
          "Set " + prefix + "ref to a branch. fdl branch makes one.");
    }
    return repo.begin(branch);
  }

  /** Empty while the repository has no version. */
  public Optional<LakeVersion> current() {
    return QueryFailure.call(() -> resolve(ref));
  }

  /**
   * Spark plans each write of a DataFrame with that frame's tracker, whose versions may be long out
   * of date.
   */
  public Optional<LakeVersion> currentForWrite() {
    scala.Option<QueryPlanningTracker> query = QueryPlanningTracker.get();
    if (query.isDefined() && query.get().phases().contains(QueryPlanningTracker.ANALYSIS())) {
      pinned.remove(query.get());
    }
    return current();
  }

  public LakeVersion named(String revision) {
    return QueryFailure.call(() -> require(Revision.ofSql(revision)));
  }

  public LakeVersion at(Instant time) {
    return QueryFailure.call(() -> require(ref.at(time)));
  }

  private LakeVersion require(Revision revision) {
    return resolve(revision)
        .orElseThrow(
            () ->
                new QueryFailure(
                    location + " has no version yet",
                    "Check out a working catalog, write to it and commit."));
  }

  private Optional<LakeVersion> resolve(Revision revision) {
    Map<String, Optional<LakeVersion>> seen = seenByThisQuery();
    Optional<LakeVersion> found = seen.get(revision.toString());
    if (found == null) {
      Repo repo = repository();
      Revision line = revision.text().equals(ref.text()) ? Revision.head() : ref;
      Optional<Version> named = repo.find(revision.along(line));
      // This fails for an expired version, whose view may still be open from an earlier query.
      named.ifPresent(repo::url);
      found =
          named.map(
              version ->
                  new LakeVersion(
                      location, repo, version, revision.toString().equals(ref.toString())));
      seen.put(revision.toString(), found);
    }
    return found;
  }

  /** While Spark analyses a query, the thread holds a tracker that is that query's alone. */
  private Map<String, Optional<LakeVersion>> seenByThisQuery() {
    scala.Option<QueryPlanningTracker> query = QueryPlanningTracker.get();
    return query.isEmpty()
        ? new HashMap<>()
        : pinned.computeIfAbsent(query.get(), unused -> new ConcurrentHashMap<>());
  }

  private synchronized Repo repository() {
    if (repository == null) {
      repository = Repo.open(location.open(), options);
    }
    return repository;
  }
}
