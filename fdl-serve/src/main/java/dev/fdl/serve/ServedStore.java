package dev.fdl.serve;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.common.text.WebAddress;
import dev.fdl.store.Store;

/** Opens the part of a store that the server and the pages may show. */
final class ServedStore {
  private ServedStore() {}

  static Store of(Store store, RepoOptions options) {
    if (WebAddress.isWeb(store.location())) {
      throw new FdlException(
          store.location() + " is on the web already, and read-only",
          "Give a folder or a bucket. To get one, mirror the repository.");
    }
    return Repo.open(store, options.withKeepStoreOpen(true)).hosting().files();
  }
}
