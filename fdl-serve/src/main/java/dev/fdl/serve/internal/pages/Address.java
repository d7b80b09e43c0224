package dev.fdl.serve.internal.pages;

/**
 * Where a page tells DuckDB to find the repository.
 *
 * @param base ends in {@code /}
 * @param guessed whether the page's script should put the page's own address in its place
 * @param token whether readers need one
 */
public record Address(String base, boolean guessed, boolean token) {
  /** For a site with no base. The publisher's own path or bucket is not the readers' business. */
  public static final Address UNKNOWN = new Address("REPOSITORY/", true, false);
}
