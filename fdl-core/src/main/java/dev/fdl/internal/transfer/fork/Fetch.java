package dev.fdl.internal.transfer.fork;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Copied;
import dev.fdl.FetchOptions;
import dev.fdl.FetchResult;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Arrivals;
import dev.fdl.internal.transfer.Shipment;
import dev.fdl.internal.transfer.Transfer;
import dev.fdl.store.Body;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Brings one branch of another repository under a name of its own, and moves nothing else. */
public final class Fetch {
  private final Storage repo;
  private final Versions versions;
  private final Versions source;
  private final FetchOptions options;
  private final RefName name;

  private Fetch(Storage repo, Storage source, FetchOptions options) {
    this.repo = repo;
    this.versions = repo.versions();
    this.source = source.versions();
    this.options = options;
    this.name = RefName.branch(options.name());
  }

  public static FetchResult run(Storage repo, Storage source, FetchOptions options)
      throws IOException, SQLException {
    repo.requireWritable(List.of());
    return new Fetch(repo, source, options).run();
  }

  private FetchResult run() throws IOException, SQLException {
    Optional<VersionId> before = tipOfEarlierFetch();
    String[] wanted = options.branch().split("@", 2);
    Resolver resolver = new Resolver(source).withoutHashing();
    String path = RefName.branch(wanted[0]).key().path();
    VersionRecord tip =
        wanted.length == 1
            ? resolver.version(Revision.of(path))
            : resolver.pinned(Revision.of(path + "@" + wanted[1]));
    List<VersionId> tips = repo.refs().list().stream().map(Ref::version).toList();
    String location = source.repo().store().location();
    if (!Transfer.areRelated(repo, source.repo(), () -> true)) {
      throw unrelated();
    }
    boolean isTrusted =
        repo.origin().filter(origin -> origin.location().equals(location)).isPresent();
    Allowance allowance = new Allowance(location, isTrusted ? Long.MAX_VALUE : options.maxBytes());
    Shipment lacking =
        Shipment.lacking(
            source, id -> allowance.take(source.get(id)), List.of(tip.id()), versions, tips);
    Shipment shipment =
        lacking.without(Requests.filter(repo, lacking.versions().keySet(), versions::isExpired));
    requireFits(shipment, tip, before, tips);
    if (before.equals(Optional.of(tip.id()))) {
      return new FetchResult(name.name(), tip, false, Copied.NOTHING);
    }

    Versions arrived = repo.versions();
    try (OpenVersions open = OpenVersions.start(arrived);
        RowEngine rows = new RowEngine(repo, open.catalogs())) {
      Arrivals arrivals = new Arrivals(source, arrived, open, rows.drafts());
      if (!isTrusted) {
        new Vetting(shipment, arrived, open, rows).run(arrivals, allowance);
      }
      repo.probeOnce();
      Transfer transfer = Transfer.of(shipment, versions, tips).from(arrivals);
      Copied received = transfer.send();
      // Before the branch, so that no sync can ever take it for our own work.
      if (!isTrusted || !name.name().equals(wanted[0])) {
        repo.put(Layout.noteOf(name), Body.of("fetched\n".getBytes(UTF_8)));
      }
      transfer.publish(name, before, tip.id());
      transfer.index();
      return new FetchResult(name.name(), tip, true, received);
    }
  }

  private Optional<VersionId> tipOfEarlierFetch() throws IOException {
    Optional<VersionId> tip = repo.refs().read(name).map(Refs.Tip::id);
    if (name.equals(repo.refs().head())
        || (tip.isPresent() && repo.store().stat(Layout.noteOf(name)).isEmpty())) {
      throw new RefusedException(
          "The %s is this repository's own, and a fetch never moves that".formatted(name),
          "Give another name, as in %s:pr/1.".formatted(options.branch()));
    } else if (tip.isEmpty()) {
      Publish.requireFreeName(repo, name);
    }
    return tip;
  }

  private void requireFits(
      Shipment shipment, VersionRecord tip, Optional<VersionId> before, List<VersionId> tips)
      throws IOException {
    if (!shipment.hasNoRoot() && shipment.bases().isEmpty() && !tips.isEmpty()) {
      throw unrelated();
    }
    shipment.requirePins(versions);
    if (shipment.leftOut().contains(tip.id()) || versions.isExpired(tip.id())) {
      throw new RefusedException(
          "The branch's version " + tip + " has expired",
          "Its author must commit to that branch again.");
    }
    Versions both = repo.versions();
    shipment.versions().values().forEach(both::remember);
    if (before.isPresent() && !new Ancestry(both).reaches(tip.id(), before.get())) {
      throw new RefusedException(
          "The %s has versions that the fetched branch lacks".formatted(name),
          "Fetch it under another name, or delete that branch first.");
    }
  }

  private RefusedException unrelated() {
    return new RefusedException(
        "%s does not continue the history of %s"
            .formatted(source.repo().store().location(), repo.store().location()),
        "Fetch from a clone or a mirror of this repository.");
  }
}
