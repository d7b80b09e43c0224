package dev.fdl.internal.storage;

import dev.fdl.FdlException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.VersionNames;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Background;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives versions the names that users see and can type back, such as {@code v8} and {@code wip@v8}.
 */
public final class Names implements VersionNames {
  private final Storage repo;
  private final Ancestry history;
  private final Optional<RefName> preferred;
  private final Map<RefName, Line> lines = new HashMap<>();
  private final Map<VersionId, RefName> known = new HashMap<>();
  private @Nullable List<RefName> head;
  private @Nullable List<RefName> refs;

  /** A branch's first parents, read as far back as was needed. */
  private final class Line {
    private final Map<Long, VersionId> numbered = new HashMap<>();
    private Optional<VersionRecord> next;

    Line(Optional<VersionId> tip) throws IOException {
      next = find(tip);
    }

    Optional<VersionId> at(long seq) throws IOException {
      while (next.isPresent() && next.get().seq() >= seq) {
        VersionRecord child = next.get();
        numbered.put(child.seq(), child.id());
        if (child.seq() == seq) {
          break;
        }
        next = find(child.parents().stream().findFirst()).filter(one -> one.seq() < child.seq());
      }
      return Optional.ofNullable(numbered.get(seq));
    }

    private Optional<VersionRecord> find(Optional<VersionId> id) throws IOException {
      return id.isEmpty() ? Optional.empty() : history.find(id.get(), OnDamage.SKIP);
    }
  }

  /**
   * Reads nothing until a name is asked for.
   *
   * @param preferred the branch to name a version by if several have it, and on which unpushed
   *     versions will be published
   */
  public Names(Versions versions, Optional<RefName> preferred) {
    this.repo = versions.repo();
    this.history = new Ancestry(versions);
    this.preferred = preferred;
  }

  @Override
  public synchronized String name(Version version) {
    try {
      Optional<RefName> branch = branchOf(version);
      if (branch.isPresent()) {
        String number = "v" + version.seq();
        // A ref that is called "v2" takes that name for itself.
        boolean bare =
            head().contains(branch.get())
                && !refs().contains(RefName.tag(number))
                && !refs().contains(RefName.branch(number));
        return bare ? number : branch.get().name() + "@" + number;
      }
    } catch (IOException | FdlException unreadable) {
      // The id names the version too, and a command that has done its work must not fail here.
    }
    return version.id().abbreviated();
  }

  @Override
  public synchronized String labelOn(String branch, Version version) {
    known.put(version.id(), RefName.branch(branch));
    if (refs == null) {
      // A push has just read refs.json, and using its names saves two requests.
      repo.lastIndexed()
          .ifPresent(
              listed -> {
                head = listed.head();
                refs = listed.refs();
              });
    }
    return label(version);
  }

  @Override
  public VersionNames readAhead() {
    Background.start(
        () -> {
          // Only writers read ahead, and one that is about to be refused should make no request.
          repo.store().requireWritable();
          synchronized (this) {
            repo.together(this::head, this::refs);
          }
          return true;
        });
    return this;
  }

  private Optional<RefName> branchOf(Version version) throws IOException {
    Optional<RefName> told = Optional.ofNullable(known.get(version.id()));
    if (told.isPresent() && head().contains(told.get())) {
      return told;
    }
    Set<RefName> branches = new LinkedHashSet<>(head());
    told.or(() -> preferred).ifPresent(branches::add);
    refs().stream().filter(RefName::isBranch).forEach(branches::add);
    for (RefName branch : branches) {
      if (line(branch).at(version.seq()).equals(Optional.of(version.id()))) {
        return Optional.of(branch);
      }
    }
    // An unpushed version gets the name that it will have once pushed, unless another version
    // already has that number.
    boolean waits =
        preferred.isPresent()
            && line(preferred.get()).at(version.seq()).isEmpty()
            && repo.store().stat(Layout.inVersion(version.id(), Layout.RECORD)).isEmpty();
    return waits ? preferred : Optional.empty();
  }

  private Line line(RefName branch) throws IOException {
    Line line = lines.get(branch);
    if (line == null) {
      line = new Line(repo.refs().readIfSound(branch));
      lines.put(branch, line);
    }
    return line;
  }

  /** Empty if {@code HEAD} is damaged. Names with a branch in them still work then. */
  private List<RefName> head() throws IOException {
    if (head == null) {
      try {
        head = List.of(repo.refs().head());
      } catch (Malformed damaged) {
        head = List.of();
      }
    }
    return head;
  }

  private List<RefName> refs() throws IOException {
    if (refs == null) {
      refs = repo.refs().visibleNames();
    }
    return refs;
  }
}
