package dev.fdl.serve.internal.pages;

import dev.fdl.Version;
import dev.fdl.common.json.Json;
import dev.fdl.lake.Declarations;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the publishers say of their lake. Any part but the title may be empty.
 *
 * @param description safe HTML
 * @param dataset schema.org's markup, as JSON that is safe in a script element
 */
record About(String title, String description, List<Fact> facts, String dataset) {
  private static final Pattern WEB = Pattern.compile("https?://\\S+");

  /** A licence or a source, with its address if it is one. */
  record Fact(String label, String text, String link) {}

  static About of(Edition edition, Declarations declared, Version version) {
    String title = declared.title().filter(text -> !text.isBlank()).orElse(edition.lake);
    List<Fact> facts = new ArrayList<>();
    declared.license().ifPresent(text -> facts.add(fact("Licence", text)));
    declared.source().ifPresent(text -> facts.add(fact("Source", text)));

    Map<String, Object> dataset = new LinkedHashMap<>();
    dataset.put("@context", "https://schema.org");
    dataset.put("@type", "Dataset");
    dataset.put("name", title);
    String plain = title + ", a DuckLake that is kept in versions and can be queried with DuckDB.";
    dataset.put("description", declared.description().orElse(plain));
    declared.license().ifPresent(text -> dataset.put("license", text));
    declared.source().ifPresent(text -> dataset.put("isBasedOn", text));
    dataset.put("version", edition.timeline.names().name(version));
    dataset.put("dateModified", version.createdAt().toString());
    if (!edition.address.guessed()) {
      dataset.put("url", edition.address.base());
    }
    return new About(
        title,
        declared.description().map(Markdown::toHtml).orElse(""),
        facts,
        Json.text(dataset).replace("<", "\\u003c"));
  }

  private static Fact fact(String label, String text) {
    return new Fact(label, text, WEB.matcher(text).matches() ? text : "");
  }
}
