package dev.fdl.spark.internal.lake;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.spark.internal.Location;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.stores.Stores;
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
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The repository behind one Spark catalog. Finds the versions that queries name. */
public final class VersionFinder {
  private final Location location;
  private final Revision ref;

  /** Each query's versions. Spark loads its tables one by one, and a branch may move in between. */
  private final Map<QueryPlanningTracker, Map<String, Optional<LakeVersion>>> pinned =
      Collections.synchronizedMap(new WeakHashMap<>());

  private @Nullable Repo repository;

  private VersionFinder(Location location, Revision ref) {
    this.location = location;
    this.ref = ref;
  }

  public static VersionFinder configured(String catalog, CaseInsensitiveStringMap options) {
    String prefix = "spark.sql.catalog." + catalog + ".";
    Set<String> known = new TreeSet<>(Stores.optionNames());
    known.addAll(List.of("repo", "ref"));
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
    return new VersionFinder(
        Location.of(url, options), Revision.of(options.getOrDefault("ref", "HEAD")));
  }

  /** Empty while the repository has no version. */
  public Optional<LakeVersion> current() {
    return QueryFailure.call(() -> resolve(ref));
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
      found = named.map(version -> new LakeVersion(location, repo, version));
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
      repository = Repo.open(location.open());
    }
    return repository;
  }
}
