package dev.fdl.serve.internal.http;

import dev.fdl.Version;
import dev.fdl.serve.internal.pages.Edition;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.pages.TablePage;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.Refusal;
import dev.fdl.serve.internal.rows.Relation;
import dev.fdl.serve.internal.rows.TableQuery;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Answers the requests for pages, and for the downloads that they offer. */
record PageEndpoint(Edition edition, Export export, Reply reply) {
  /** Takes the path, and what follows its {@code ?}. */
  void answer(String asked, String words) throws IOException {
    String path = PagePaths.pinned(asked, edition.timeline);
    if (!path.equals(asked) && path.endsWith(PagePaths.HTML)) {
      // A page's links then stay with one version. A download is sent at once, since not every
      // client follows.
      reply.redirect(PagePaths.rootFrom(asked) + path + (words.isEmpty() ? "" : "?" + words));
      return;
    }
    Optional<Version> version = PagePaths.rowsOf(path).flatMap(edition.timeline::find);
    for (TablePage table : version.map(edition::tablesOf).orElse(List.of())) {
      if (path.equals(table.path())) {
        reply.page(table.make(words));
        return;
      }
      for (FileFormat format : FileFormat.values()) {
        if (path.equals(table.path(format.ending))) {
          download(asked, table, format, words);
          return;
        }
      }
    }
    reply.page(edition.at(path));
  }

  private void download(String asked, TablePage page, FileFormat format, String words)
      throws IOException {
    try {
      Relation table = page.relation();
      export.send(
          new Export.Wanted(
              page.details().version(), table, TableQuery.parse(words, table).whole(), format),
          reply);
    } catch (Refusal e) {
      if (reply.isStarted()) {
        throw e;
      }
      reply.page(edition.message(asked, e.status(), e.reason()));
    }
  }
}
