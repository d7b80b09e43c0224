package dev.fdl.internal.history;

import static java.util.stream.Collectors.groupingBy;

import dev.fdl.FdlException;
import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Names;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Reads a repository's refs and history for users. It notes damage, and goes on past it. */
public final class HistoryReader implements History {
  private final Versions versions;
  private final Ancestry ancestry;
  private final Map<String, FdlException> damage = new ConcurrentSkipListMap<>();
  private final RefName head;
  private final List<Ref> refs;

  public HistoryReader(Versions versions) throws IOException {
    this.versions = versions;
    this.ancestry = new Ancestry(versions);
    Refs stored = versions.repo().refs();
    this.refs = stored.read(stored.visibleNames(), this::note);
    this.head = head(stored);
  }

  private RefName head(Refs stored) throws IOException {
    try {
      return stored.head();
    } catch (Malformed e) {
      note(Layout.HEAD, e);
      return RefName.MAIN;
    }
  }

  private void note(Key file, FdlException problem) {
    damage.put(file.path(), problem);
  }

  public void requireNoDamage() {
    if (!damage.isEmpty()) {
      throw damage.values().iterator().next();
    }
  }

  @Override
  public String defaultBranch() {
    return head.name();
  }

  @Override
  public List<Ref> refs() {
    return refs;
  }

  @Override
  public List<String> damagedRefs() {
    return damage.keySet().stream().filter(path -> path.startsWith(Layout.REFS)).toList();
  }

  @Override
  public synchronized Optional<Version> find(VersionId id) {
    return Errors.call(() -> ancestry.find(id, this::note)).map(Version.class::cast);
  }

  @Override
  public synchronized List<Version> walk(Collection<VersionId> tips, int limit) {
    return List.copyOf(Errors.call(() -> ancestry.walk(tips, limit, this::note)));
  }

  @Override
  public List<LogEntry> entries(List<Version> listed) {
    Set<VersionId> expired = Errors.call(() -> expired(listed));
    Map<VersionId, List<Ref>> named = refs.stream().collect(groupingBy(Ref::version));
    List<LogEntry> entries = new ArrayList<>();
    for (Version version : listed) {
      List<Ref> itsRefs = List.copyOf(named.getOrDefault(version.id(), List.of()));
      entries.add(new LogEntry(version, itsRefs, expired.contains(version.id())));
    }
    return List.copyOf(entries);
  }

  @Override
  public List<Version> attachable(List<Version> listed) {
    Set<VersionId> expired = Errors.call(() -> expired(listed));
    List<Version> live = listed.stream().filter(one -> !expired.contains(one.id())).toList();
    return Errors.call(() -> Requests.filter(versions.repo(), live, this::hasCatalog));
  }

  private boolean hasCatalog(Version version) throws IOException {
    VersionRecord.Part catalog = versions.recordOf(version).catalog();
    return Requests.ifVisible(() -> versions.repo().store().stat(catalog.key()))
        .filter(file -> file.size() == catalog.digest().bytes())
        .isPresent();
  }

  private synchronized Set<VersionId> expired(List<Version> listed) throws IOException {
    Set<VersionId> expired = ancestry.expired(listed);
    // A server keeps its history for long, and a listing goes out of date.
    ancestry.forgetListing();
    return expired;
  }

  @Override
  public Map<String, String> damage() {
    Map<String, String> problems = new TreeMap<>();
    damage.forEach((path, problem) -> problems.put(path, String.valueOf(problem.getMessage())));
    return problems;
  }

  @Override
  public VersionNames names() {
    return new Names(versions, Optional.empty());
  }

  @Override
  public History refreshed() {
    return Errors.call(() -> new HistoryReader(versions));
  }
}
