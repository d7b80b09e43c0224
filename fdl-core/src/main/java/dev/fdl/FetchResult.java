package dev.fdl;

/**
 * What a fetch brought.
 *
 * @param branch its name in this repository
 * @param version what that names now
 * @param moved false if it already did
 */
public record FetchResult(String branch, Version version, boolean moved, Copied received) {}
