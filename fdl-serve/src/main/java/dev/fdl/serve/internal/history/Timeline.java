package dev.fdl.serve.internal.history;

import static java.util.stream.Collectors.toSet;

import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.common.text.Lanes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Every version that a ref reaches, damaged ones included, laid out as a graph. */
public final class Timeline {
  /** Puts {@code r10} after {@code r9}. */
  public static final Comparator<Ref> BY_NAME = Comparator.comparing(ref -> padded(ref.name()));

  private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");
  private static final VersionId UNSEEN = new VersionId(new UUID(0, 0).toString());

  private final History history;
  private final Map<VersionId, Version> byId = new TreeMap<>();
  private final Map<VersionId, List<Version>> children = new HashMap<>();
  private final Map<VersionId, List<Ref>> named;
  private final List<Version> versions;
  private final List<VersionId> ids = new ArrayList<>();
  private final List<Lanes.Row> lanes;
  private final VersionNames names;

  public Timeline(History history, Consumer<String> problems) {
    this.history = history;
    this.names = history.names();
    this.named =
        history.refs().stream()
            .sorted(Comparator.comparing(Ref::kind).thenComparing(BY_NAME))
            .collect(Collectors.groupingBy(Ref::version));
    this.versions = history.walk(Integer.MAX_VALUE);
    for (Version version : versions) {
      ids.add(version.id());
      byId.put(version.id(), version);
    }
    for (Version version : byId.values()) {
      for (VersionId parent : version.parents()) {
        children.computeIfAbsent(parent, unused -> new ArrayList<>()).add(version);
      }
    }
    Set<VersionId> damaged = new TreeSet<>(named.keySet());
    damaged.addAll(children.keySet());
    damaged.removeAll(byId.keySet());
    damaged.forEach(this::addDamaged);
    for (Map.Entry<String, String> damage : history.damage().entrySet()) {
      if (damage.getKey().startsWith("versions/")) {
        problems.accept(damage.getValue());
      }
    }
    this.lanes = layOut();
  }

  private static String padded(String name) {
    return DIGITS
        .matcher(name)
        .replaceAll(number -> "0".repeat(18 - number.group().length()) + number.group());
  }

  /** Lists a damaged version below its children, and below any newer ones. Ids sort by time. */
  private void addDamaged(VersionId id) {
    int place =
        1 + childrenOf(id).stream().map(Version::id).mapToInt(ids::indexOf).max().orElse(-1);
    while (place < ids.size() && ids.get(place).compareTo(id) > 0) {
      place++;
    }
    ids.add(place, id);
  }

  /**
   * Reserves the first lane for the default branch, by giving its tip a child that is not shown.
   */
  private List<Lanes.Row> layOut() {
    Map<VersionId, List<VersionId>> parents = new HashMap<>();
    byId.forEach((id, version) -> parents.put(id, version.parents()));
    if (history.tip().isEmpty()) {
      return Lanes.of(ids, parents);
    }
    VersionId tip = history.tip().get();
    parents.put(UNSEEN, List.of(tip));
    List<VersionId> all = new ArrayList<>(List.of(UNSEEN));
    all.addAll(ids);
    List<Lanes.Row> rows = new ArrayList<>(Lanes.of(all, parents).subList(1, all.size()));
    boolean atTip = false;
    for (int i = 0; !atTip; i++) {
      Lanes.Row row = rows.get(i);
      atTip = ids.get(i).equals(tip);
      Set<Integer> below = atTip ? row.below() : withoutFirst(row.below());
      rows.set(
          i, new Lanes.Row(row.lane(), withoutFirst(row.above()), row.joins(), row.forks(), below));
    }
    return rows;
  }

  private static Set<Integer> withoutFirst(Set<Integer> lanes) {
    return lanes.stream().filter(lane -> lane != 0).collect(toSet());
  }

  public History history() {
    return history;
  }

  public VersionNames names() {
    return names;
  }

  /** The default branch's version, if it has one that can be read. */
  public Optional<Version> tip() {
    return history.tip().flatMap(this::find);
  }

  /** The versions whose records can be read, each before its parents. */
  public List<Version> versions() {
    return versions;
  }

  public Set<VersionId> expiredAmong(List<Version> some) {
    return history.entries(some).stream()
        .filter(LogEntry::expired)
        .map(entry -> entry.version().id())
        .collect(toSet());
  }

  /** The ids of all versions, each before its parents. {@link #find} is empty for a damaged one. */
  public List<VersionId> ids() {
    return ids;
  }

  /** One for each of {@link #ids}. */
  public List<Lanes.Row> lanes() {
    return lanes;
  }

  /** Whether the refs are still the same, and no record was damaged that may since be repaired. */
  public boolean isCurrent(History now) {
    return ids.size() == byId.size()
        && history.refs().equals(now.refs())
        && history.damagedRefs().equals(now.damagedRefs())
        && history.defaultBranch().equals(now.defaultBranch());
  }

  /** Empty unless a ref reaches it and its record can be read. */
  public Optional<Version> find(VersionId id) {
    return Optional.ofNullable(byId.get(id));
  }

  public List<Ref> refsAt(VersionId id) {
    return named.getOrDefault(id, List.of());
  }

  public boolean isDefault(Ref ref) {
    return ref.kind() == Ref.Kind.BRANCH && ref.name().equals(history.defaultBranch());
  }

  /** Whether it is a branch that can be compared with the default one. */
  public boolean hasPage(Ref ref) {
    return ref.kind() == Ref.Kind.BRANCH
        && !isDefault(ref)
        && tip().isPresent()
        && byId.containsKey(ref.version());
  }

  /** The branch on whose first-parent line a version lies, as its name tells. */
  public Optional<String> branchOf(Version version) {
    String name = names.name(version);
    if (name.contains("@")) {
      return Optional.of(name.substring(0, name.indexOf('@')));
    }
    return Optional.of(history.defaultBranch()).filter(unused -> name.startsWith("v"));
  }

  public Optional<Version> parentOf(Version version) {
    return version.parents().stream().findFirst().flatMap(this::find);
  }

  /** The versions that {@code tip} has and {@code other} lacks, newest first. */
  public List<Version> missingFrom(Version other, Version tip) {
    Set<VersionId> missing = reachedFrom(tip);
    missing.removeAll(reachedFrom(other));
    return versions.stream().filter(version -> missing.contains(version.id())).toList();
  }

  private Set<VersionId> reachedFrom(Version tip) {
    Set<VersionId> reached = new HashSet<>(Set.of(tip.id()));
    for (Version version : versions) {
      if (reached.contains(version.id())) {
        reached.addAll(version.parents());
      }
    }
    return reached;
  }

  public List<Version> childrenOf(VersionId id) {
    return children.getOrDefault(id, List.of());
  }

  /** A version and its first parents, oldest first, as far back as they can be read. */
  public List<Version> lineTo(Version last) {
    Deque<Version> line = new ArrayDeque<>(List.of(last));
    while (true) {
      Optional<Version> parent = parentOf(line.getFirst());
      if (parent.isEmpty() || parent.get().seq() >= line.getFirst().seq()) {
        return List.copyOf(line);
      }
      line.addFirst(parent.get());
    }
  }
}
