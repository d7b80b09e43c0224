package dev.fdl.iceberg.internal.service;

import dev.fdl.Ref;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.common.exports.Exporter;
import dev.fdl.common.text.Text;
import dev.fdl.iceberg.Iceberg;
import dev.fdl.store.Store;
import java.util.Optional;

/** Exports a ref whose version declares that. */
public final class AfterPublish implements Exporter {
  @Override
  public void export(Store store, RepoOptions options, Ref ref, Optional<String> base) {
    Iceberg.export(store, options, Revision.of(ref.path()), base)
        .leftOut()
        .forEach(
            one ->
                options
                    .progress()
                    .note(
                        "Iceberg's readers do not see "
                            + Text.quote(one.table())
                            + ": "
                            + one.reason()));
  }
}
