package dev.fdl.internal.history;

import dev.fdl.FdlException;
import dev.fdl.PinException;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Names;
import dev.fdl.internal.storage.OnDamage;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the version that a revision names. */
public final class Resolver {
  private static final Pattern STEPS = Pattern.compile("~([0-9]{0,9})$");
  private static final Pattern NUMBER = Pattern.compile("v([1-9][0-9]{0,17})");
  private static final Pattern ON_BRANCH = Pattern.compile("([^@]+)@" + NUMBER.pattern());
  private static final Pattern LABEL = Pattern.compile("\\S+ \\(([0-9a-f]{8})\\)");
  private static final Pattern PART_OF_ID = Pattern.compile("[0-9a-f-]{4,36}");
  private static final int MAX_LENGTH = 512;
  private static final Pattern PINNED = Pattern.compile("(.*)@(" + Proof.DIGITS + ")");

  /**
   * What a revision names.
   *
   * @param version empty for a default branch that has no version yet
   * @param branch set if the revision is just a branch's tip
   */
  public record Target(Optional<VersionRecord> version, Optional<RefName> branch) {}

  private final Storage repo;
  private final Versions versions;
  private final Ancestry history;
  private final Set<VersionId> live = ConcurrentHashMap.newKeySet();
  private boolean asksIfLive;
  private boolean hashesFiles = true;
  private boolean metPin;

  public Resolver(Versions versions) {
    this.repo = versions.repo();
    this.versions = versions;
    this.history = new Ancestry(versions);
  }

  /** Checks only records against a pin, for a caller that reads no rows or hashes them itself. */
  public Resolver withoutHashing() {
    hashesFiles = false;
    return this;
  }

  /** Whether a revision has carried a pin. */
  public boolean metPin() {
    return metPin;
  }

  /** The version of a revision that must carry a pin, or be just a pin. */
  public VersionRecord pinned(Revision revision) throws IOException {
    String text = revision.text().strip();
    if (text.matches(Proof.DIGITS)) {
      return version(Revision.of("@" + text));
    } else if (!PINNED.matcher(text).matches()) {
      throw new FdlException(
          Text.quote(text) + " is not a pin",
          "Give at least 16 digits of one, as the log shows it: alone, or as in v3@PIN.");
    }
    return version(revision);
  }

  /** The version, which may have expired. */
  public VersionRecord version(Revision revision) throws IOException {
    return require(resolve(revision));
  }

  public VersionRecord liveVersion(Revision revision) throws IOException {
    return require(resolveLive(revision));
  }

  /**
   * Resolves a revision, and fails if its version has expired. For a ref, it asks for the expiry
   * mark and the record at once, to save a round trip.
   */
  public Target resolveLive(Revision revision) throws IOException {
    asksIfLive = true;
    Target target = resolve(revision);
    if (target.version().isPresent() && !live.contains(target.version().get().id())) {
      versions.requireLive(target.version().get());
    }
    return target;
  }

  public Target resolve(Revision revision) throws IOException {
    String text = revision.text().strip();
    if (text.length() > MAX_LENGTH) {
      throw unknown(text, List.of());
    }
    long steps = 0;
    for (Matcher suffix = STEPS.matcher(text); suffix.find(); suffix.reset(text)) {
      steps += suffix.group(1).isEmpty() ? 1 : Long.parseLong(suffix.group(1));
      text = text.substring(0, suffix.start());
    }
    Matcher pinned = PINNED.matcher(text);
    boolean hasPin = pinned.matches();
    Target start =
        hasPin ? matching(pinned.group(1), pinned.group(2), revision) : named(text, revision);
    Target target = start;
    if (steps > 0 || revision.time().isPresent()) {
      VersionRecord version = back(require(start), steps, revision);
      target =
          detached(revision.time().isPresent() ? asOf(version, revision.time().get()) : version);
    }
    if (hasPin) {
      metPin = true;
      Proof.requireCovered(versions, require(start), require(target));
      if (hashesFiles) {
        Proof.requireContents(versions, require(target));
      }
    }
    return target;
  }

  /** Whether a branch or a tag has this name. */
  public boolean isRef(String name) throws IOException {
    return !Requests.findEach(repo, refsCalled(name), this::readIfVisible).isEmpty();
  }

  private Target matching(String name, String pin, Revision revision) throws IOException {
    if (!name.isEmpty()) {
      Target target =
          resolve(
              (revision.allowsBareNumber() ? Revision.ofSql(name) : Revision.of(name))
                  .along(revision.line()));
      Proof.requirePin(versions, require(target), pin);
      return target;
    }

    return history.reachedBy(repo.refs().list(), OnDamage.SKIP).stream()
        .filter(version -> Proof.fits(version, pin))
        .findFirst()
        .map(Resolver::detached)
        .orElseThrow(
            () ->
                new PinException(
                    "No version on a branch or tag of "
                        + repo.store().location()
                        + " has the pin "
                        + pin));
  }

  /** The version of a target. Fails for a default branch that has none yet. */
  public VersionRecord require(Target target) {
    if (target.version().isEmpty()) {
      RefName branch = target.branch().orElse(RefName.MAIN);
      throw new FdlException(
          repo.store().location() + " has no version yet on " + branch,
          "Check out a working catalog, write to it and commit.");
    }
    return target.version().get();
  }

  private static Target detached(VersionRecord version) {
    return new Target(Optional.of(version), Optional.empty());
  }

  private Target named(String text, Revision revision) throws IOException {
    if (text.equals("HEAD")) {
      RefName head = repo.refs().head();
      return at(head, repo.refs().read(head));
    }
    // A whole id comes first, so that a ref with the same name cannot hide it.
    if (VersionId.isValid(text) && versions.find(new VersionId(text)).isPresent()) {
      return detached(versions.get(new VersionId(text)));
    }
    Map<RefName, Refs.Tip> found = Requests.findEach(repo, refsCalled(text), this::readIfVisible);
    if (found.size() > 1) {
      throw new FdlException(
          Text.quote(text) + " is ambiguous: it is both a branch and a tag",
          "Write refs/heads/%1$s or refs/tags/%1$s, or delete one of them.".formatted(text));
    }
    if (!found.isEmpty()) {
      RefName ref = found.keySet().iterator().next();
      return at(ref, Optional.ofNullable(found.get(ref)));
    }
    // A longer number with no "v" is the end of an id.
    boolean bare = revision.allowsBareNumber() && text.matches("[1-9][0-9]{0,6}");
    Matcher number = NUMBER.matcher(bare ? "v" + text : text);
    if (number.matches()) {
      return detached(numbered(Long.parseLong(number.group(1)), revision.line()));
    }
    Matcher onBranch = ON_BRANCH.matcher(text);
    if (onBranch.matches()) {
      String name = onBranch.group(1);
      boolean isBranch = RefName.isValid(name) && readIfVisible(RefName.branch(name)).isPresent();
      Revision line = Revision.of(isBranch ? RefName.branch(name).key().path() : name);
      return detached(numbered(Long.parseLong(onBranch.group(2)), line));
    }
    Matcher label = LABEL.matcher(text);
    Optional<VersionRecord> byId =
        byId(label.matches() ? label.group(1) : text.toLowerCase(Locale.ROOT));
    if (byId.isPresent()) {
      return detached(byId.get());
    }
    RefName head = repo.refs().head();
    if (refsCalled(text).contains(head)) {
      return at(head, repo.refs().read(head));
    }
    throw unknown(text, repo.refs().visibleNames());
  }

  private static List<RefName> refsCalled(String text) {
    List<RefName> refs = new ArrayList<>();
    RefName.fromPath(text).ifPresent(refs::add);
    if (RefName.isValid(text)) {
      refs.addAll(List.of(RefName.branch(text), RefName.tag(text)));
    }
    return refs;
  }

  /** A bucket that forbids listing answers "denied" for a ref that does not exist. */
  private Optional<Refs.Tip> readIfVisible(RefName ref) throws IOException {
    try {
      return repo.refs().read(ref);
    } catch (StoreException.Denied denied) {
      if (repo.refs().visibleNames().contains(ref)) {
        throw denied;
      }
      return Optional.empty();
    }
  }

  private Target at(RefName ref, Optional<Refs.Tip> tip) throws IOException {
    if (asksIfLive && tip.isPresent()) {
      VersionId id = tip.get().id();
      repo.together(
          () -> versions.get(id),
          () -> {
            if (!versions.seemsExpired(id)) {
              live.add(id);
            }
          });
    }
    return new Target(
        tip.isEmpty() ? Optional.empty() : Optional.of(versions.get(tip.get().id())),
        Optional.of(ref).filter(RefName::isBranch));
  }

  private VersionRecord numbered(long seq, Revision line) throws IOException {
    Target head = resolve(line);
    VersionRecord tip = require(head);
    Optional<VersionRecord> version = Optional.of(tip);
    while (version.isPresent() && version.get().seq() > seq) {
      version = history.firstParent(version.get());
    }
    if (version.isEmpty() || version.get().seq() != seq) {
      throw new FdlException(
          "Unknown version v%d: %s is at %s"
              .formatted(
                  seq,
                  head.branch().map(RefName::toString).orElse(line.text()),
                  new Names(versions, head.branch()).name(tip)),
          "See the log. Name a version of another branch by its id, or as BRANCH@v%d."
              .formatted(seq));
    }
    return version.get();
  }

  private Optional<VersionRecord> byId(String text) throws IOException {
    if (VersionId.isValid(text)) {
      return versions.find(new VersionId(text));
    }
    if (!PART_OF_ID.matcher(text).matches()) {
      return Optional.empty();
    }
    List<VersionId> matches =
        history.visibleIds().stream()
            .filter(id -> id.text().startsWith(text) || id.text().endsWith(text))
            .toList();
    if (matches.size() > 1) {
      throw new FdlException(
          Text.quote(text) + " is ambiguous: it fits these ids:" + Text.indentedList(matches),
          "Use the end of the id, as the log shows it.");
    }
    return matches.isEmpty() ? Optional.empty() : Optional.of(versions.get(matches.get(0)));
  }

  private VersionRecord back(VersionRecord start, long steps, Revision revision)
      throws IOException {
    VersionRecord version = start;
    for (long taken = 0; taken < steps; taken++) {
      Optional<VersionRecord> parent = history.firstParent(version);
      if (parent.isEmpty()) {
        throw new FdlException(
            "%s goes back too far: %s has %s before it"
                .formatted(
                    Text.quote(revision.text()),
                    versions.label(start),
                    Text.count(taken, "version")),
            "Use a smaller number after \"~\".");
      }
      version = parent.get();
    }
    return version;
  }

  private VersionRecord asOf(VersionRecord start, Instant time) throws IOException {
    VersionRecord version = start;
    while (version.createdAt().isAfter(time)) {
      Optional<VersionRecord> parent = history.firstParent(version);
      if (parent.isEmpty()) {
        throw new FdlException(
            "No version existed at " + time + ": the first was made at " + version.createdAt(),
            "Use a later time.");
      }
      version = parent.get();
    }
    return version;
  }

  private static FdlException unknown(String text, List<RefName> refs) {
    Optional<RefName> wanted = RefName.fromPath(text);
    if (wanted.isPresent()) {
      return Refusals.absent(wanted.get(), refs);
    }
    return new FdlException(
        "Unknown branch, tag or version " + Text.quote(text),
        text.matches(Proof.DIGITS)
            ? "If that is a pin, write @ before it."
            : NearMatches.hint(text, refs.stream().map(RefName::name).toList()));
  }
}
