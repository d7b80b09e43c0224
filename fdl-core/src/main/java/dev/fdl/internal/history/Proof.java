package dev.fdl.internal.history;

import dev.fdl.FdlException;
import dev.fdl.PinException;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Checks a version against a pin. */
final class Proof {
  /** The fewest digits of a pin that a revision takes. */
  static final String DIGITS = "[0-9a-fA-F]{16,64}";

  private Proof() {}

  static boolean fits(VersionRecord version, String pin) {
    return version.pin().startsWith(pin.toLowerCase(Locale.ROOT));
  }

  static void requirePin(Versions versions, VersionRecord version, String pin) {
    if (!fits(version, pin)) {
      throw new PinException(
          "%s has the pin %s, not %s%s"
              .formatted(
                  versions.label(version),
                  version.pin(),
                  pin,
                  version.isRepaired() ? ". A repair has written its record again" : ""));
    }
  }

  /** Refuses an ancestor on a proved version's first-parent line, unless the pins lead to it. */
  static void requireCovered(Versions versions, VersionRecord proved, VersionRecord ancestor)
      throws IOException {
    Ancestry history = new Ancestry(versions);
    Map<VersionId, Pins.Claim> claims = new HashMap<>();
    for (VersionRecord at = proved; !at.equals(ancestor); ) {
      at.pins().forEach(claim -> claims.putIfAbsent(claim.version(), claim));
      at = history.firstParent(at).orElseThrow();
      Pins.Claim claim = claims.get(at.id());
      if (claim == null || !claim.isOf(at)) {
        throw new PinException(
            "The pin of %s does not prove %s: %s"
                .formatted(
                    versions.label(proved),
                    versions.label(at),
                    claim == null
                        ? "it is older than pins"
                        : at.isRepaired()
                            ? "a repair has written that record again"
                            : "that record has been edited"));
      }
    }
  }

  /** Hashes a version's catalog and files, since DuckDB reads them unchecked. */
  static void requireContents(Versions versions, VersionRecord version) throws IOException {
    if (versions.seemsExpired(version.id())) {
      return;
    }
    Manifest manifest =
        versions
            .manifest(version)
            .orElseThrow(
                () ->
                    new FdlException(
                        versions.label(version)
                            + " has no manifest, so its pin does not cover its rows",
                        "Leave the pin out, or pin a later version."));
    versions.check(version, version.catalog());
    Storage repo = versions.repo();
    Parallel.forEach(
        versions.files(version),
        repo.store().concurrency(),
        repo.progress(),
        "Checking the pin",
        key -> {
          if (!repo.digest(key)
              .map(Digest::sha256)
              .equals(Optional.ofNullable(manifest.hashOf(key)))) {
            throw new PinException(
                "%s is missing, or is not the file that the pin of %s covers"
                    .formatted(repo.locate(key), versions.label(version)));
          }
        });
  }
}
