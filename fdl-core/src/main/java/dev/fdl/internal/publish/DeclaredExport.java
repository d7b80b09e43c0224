package dev.fdl.internal.publish;

import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.common.exports.Exporter;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.Declarations;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Keeps a ref exported as Iceberg, if its version declares that. The record repeats the
 * declaration.
 */
public record DeclaredExport(Optional<Declarations.IcebergRules> iceberg) {
  public static DeclaredExport of(VersionRecord version) {
    return version.json().asLenient(DeclaredExport.class);
  }

  /** A copy is not at the address that the original declares. */
  public DeclaredExport inCopy() {
    return new DeclaredExport(
        iceberg.map(rules -> new Declarations.IcebergRules(rules.branches(), Optional.empty())));
  }

  /** It does not throw, since the ref has moved and the caller must know that. */
  public void follow(Storage repo, Ref ref) {
    if (iceberg.isEmpty() || !iceberg.get().branches().contains(ref.name())) {
      return;
    }
    try {
      ServiceLoader.load(Exporter.class, Exporter.class.getClassLoader())
          .findFirst()
          .orElseThrow(() -> new FdlException("This program does not have fdl-iceberg", "Add it."))
          .export(repo.store(), repo.options(), ref, iceberg.get().base());
    } catch (RuntimeException | ServiceConfigurationError e) {
      repo.progress()
          .note(
              "warning: The version is published, but Iceberg's readers of %s do not see it: %s\nFix that cause, then run: fdl iceberg REPO --ref %1$s%3$s"
                  .formatted(
                      ref.name(),
                      e.getMessage(),
                      iceberg.get().base().map(" --base "::concat).orElse("")));
    }
  }
}
