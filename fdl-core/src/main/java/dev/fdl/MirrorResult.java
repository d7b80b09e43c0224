package dev.fdl;

import java.util.List;

/**
 * What a mirror sent.
 *
 * @param versions how many versions the target lacked, expired ones included
 * @param files how many data files it lacked
 * @param bytes the size of those files, and of the catalogs and manifests that were sent
 * @param updated the refs that were made or moved
 * @param onlyInTarget the refs that the source lacks, which were left as they are
 * @param warnings what may be missing, because a source that cannot be listed did not give it
 */
public record MirrorResult(
    long versions,
    long files,
    long bytes,
    List<Ref> updated,
    List<Ref> onlyInTarget,
    List<String> warnings) {}
