package dev.fdl;

import dev.fdl.store.Store;
import java.util.List;
import java.util.Optional;

/**
 * What a server needs to hand a repository to readers at an address of its own. Only fdl implements
 * this interface.
 */
public interface Hosting {
  /**
   * The files that readers need and no others, read-only. Its {@code refs.json} is always up to
   * date, and it follows no symbolic link to a file that it would not show.
   */
  Store files();

  /** The folder of the data files below the root, such as {@code data/}. */
  String dataDir();

  /** Where a version's catalog is, for readers who find the repository at this root. */
  String url(Version version, String root);

  /** A read-only {@code ATTACH} for readers at this root, which is not contacted. */
  String attach(Version version, String name, String root);

  /** Why DuckDB would not find some of a version's files on a static host, and what to do. */
  Optional<String> staticHostWarning(Version version);

  /** Whether a version is out of retention by now. */
  boolean isExpired(Version version);

  /**
   * Fails if this repository was opened on {@link #files}, and a version's data is among the files
   * that those hide. Call it before DuckDB reads the version's rows, since DuckDB follows any
   * symbolic link.
   */
  void requireNoHiddenFiles(VersionId version);

  /** Whether an expire or a prune is deleting files now. One that was cut short long ago is not. */
  boolean isBeingSwept();

  /** Opens a DuckDB with no lake yet, for {@link Lake#attach}. */
  Lake connect();

  /** Fails if fdl can only read a repository that has these versions. */
  void requireWritable(List<Version> versions);
}
