package dev.fdl.lake;

/**
 * Some of a table's data files, by their ids. Most groups of a table stay the same from one version
 * to the next, so work that was done for a group can be kept.
 *
 * @param digest is equal for two groups that have the same files, deletes and name mappings
 * @param hasRepeatedFile whether one of its files has been added to the table more than once
 */
public record FileGroup(long firstId, long lastId, String digest, boolean hasRepeatedFile) {}
