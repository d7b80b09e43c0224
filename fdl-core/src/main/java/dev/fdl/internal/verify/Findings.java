package dev.fdl.internal.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.VerifyResult;
import dev.fdl.VersionId;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Collects what verify finds. The versions that a fault affects are kept as a bit set, since a lost
 * folder can affect all of them.
 */
final class Findings {
  private record Fault(String path, String problem, boolean endsWithExpiry) {}

  private final Storage repo;
  private final Map<Fault, BitSet> faults = new HashMap<>();
  private final Map<VersionId, Integer> numbers = new HashMap<>();
  private final List<VersionId> ids = new ArrayList<>();
  private final List<VerifyResult.Finding> warnings = new ArrayList<>();

  Findings(Storage repo) {
    this.repo = repo;
  }

  synchronized int numberOf(VersionId id) {
    if (numbers.putIfAbsent(id, ids.size()) == null) {
      ids.add(id);
    }
    return requireNonNull(numbers.get(id));
  }

  /** A fault in a ref, a record or the like, which matters even after expiry. */
  synchronized void add(Key key, String problem, Collection<VersionId> affected) {
    BitSet versions =
        faults.computeIfAbsent(new Fault(key.path(), problem, false), unused -> new BitSet());
    affected.forEach(id -> versions.set(numberOf(id)));
  }

  /** A fault in a file that these versions need until they expire. */
  synchronized void addContent(Key key, String problem, BitSet affected) {
    faults
        .computeIfAbsent(new Fault(key.path(), problem, true), unused -> new BitSet())
        .or(affected);
  }

  void addContent(Key key, String problem, VersionId affected) {
    BitSet versions = new BitSet();
    versions.set(numberOf(affected));
    addContent(key, problem, versions);
  }

  /** Notes something that the user should know of, and that is no damage. */
  void warn(String path, String problem) {
    warnings.add(new VerifyResult.Finding(path, problem, List.of()));
  }

  List<VerifyResult.Finding> warnings() {
    return List.copyOf(warnings);
  }

  /**
   * Reads a file, and passes on what is wrong with it instead of throwing. A store that stops
   * answering is no damage, so that still throws.
   */
  <T> Optional<T> attempt(Key key, Requests.Read<Optional<T>> read, Consumer<String> onProblem)
      throws IOException {
    try {
      return read.run();
    } catch (StoreException.Denied denied) {
      onProblem.accept("is missing, or access to it is denied");
    } catch (FdlException e) {
      String message = String.valueOf(e.getMessage());
      String subject = repo.locate(key) + " ";
      onProblem.accept(
          message.startsWith(subject)
              ? message.substring(subject.length())
              : "cannot be read: " + message);
    }
    return Optional.empty();
  }

  /** Forgets the files of versions that a prune has expired while they were being checked. */
  void dropExpired(Versions versions) throws IOException {
    BitSet affected = new BitSet();
    faults.values().forEach(affected::or);
    BitSet expired = new BitSet();
    for (int number : affected.stream().toArray()) {
      expired.set(number, versions.seemsExpired(ids.get(number)));
    }
    faults.forEach(
        (fault, bits) -> {
          if (fault.endsWithExpiry()) {
            bits.andNot(expired);
          }
        });
    faults.entrySet().removeIf(f -> f.getKey().endsWithExpiry() && f.getValue().isEmpty());
  }

  /** The versions that any fault so far affects. */
  Set<VersionId> affected() {
    return faults.values().stream()
        .flatMapToInt(BitSet::stream)
        .mapToObj(ids::get)
        .collect(toSet());
  }

  List<VerifyResult.Finding> byPath() {
    Map<BitSet, List<VersionId>> shared = new HashMap<>();
    List<VerifyResult.Finding> findings = new ArrayList<>();
    faults.forEach(
        (fault, bits) -> {
          List<VersionId> affected =
              shared.computeIfAbsent(
                  bits, set -> set.stream().mapToObj(ids::get).sorted().toList());
          findings.add(new VerifyResult.Finding(fault.path(), fault.problem(), affected));
        });
    findings.sort(
        Comparator.comparing(VerifyResult.Finding::path)
            .thenComparing(VerifyResult.Finding::problem));
    return findings;
  }
}
