package dev.fdl;

/**
 * What one repository got from another.
 *
 * @param versions how many it lacked, expired ones included
 * @param files how many data files it lacked
 * @param bytes the size of those files, and of the catalogs and manifests
 */
public record Copied(long versions, long files, long bytes) {
  public static final Copied NOTHING = new Copied(0, 0, 0);

  public Copied plus(Copied more) {
    return new Copied(versions + more.versions, files + more.files, bytes + more.bytes);
  }
}
