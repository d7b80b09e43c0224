package dev.fdl;

/**
 * What an export wrote.
 *
 * @param base the version that the rows are from, which an import needs
 */
public record ExportResult(Version base, long rows) {}
