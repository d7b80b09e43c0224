package dev.fdl.serve.internal.pages;

import dev.fdl.RowCounts;
import dev.fdl.common.json.Json;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The counts of changed rows that a version's page carries. A site writes its history anew at each
 * run, and would otherwise compare every version again for it.
 */
record StoredCounts(List<RowCounts> tables) {
  private static final Pattern TAG =
      Pattern.compile("<meta name=\"fdl-counts\" content=\"([\\w-]+)\">");

  /** For the tag in the template {@code top}. */
  String encoded() {
    return tables.isEmpty()
        ? ""
        : Base64.getUrlEncoder().withoutPadding().encodeToString(Json.bytes(this));
  }

  static List<RowCounts> in(String page) {
    Matcher tag = TAG.matcher(page);
    return tag.find()
        ? Json.parse(Base64.getUrlDecoder().decode(tag.group(1)), "A page")
            .asLenient(StoredCounts.class)
            .tables()
        : List.of();
  }
}
