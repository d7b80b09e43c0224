package dev.fdl;

import java.util.List;

/** A version with what is true of it now: the refs that name it, and whether it has expired. */
public record LogEntry(Version version, List<Ref> refs, boolean expired) {}
