package dev.fdl.serve;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Answers the requests for pages, and for the downloads that they offer. */
final class PageEndpoint {
  private final Pages pages;
  private final Export export;

  PageEndpoint(Pages pages) {
    this.pages = pages;
    this.export = new Export(pages.work);
  }

  /** Takes the path, and what follows its {@code ?}. */
  void answer(String path, String words, Address address, Reply reply) throws IOException {
    Edition edition =
        new Edition(pages, pages.timeline(), address, pages.repo.hosting()::isExpired);
    for (TablePage.Subject table :
        PagePaths.rowsOf(path)
            .flatMap(edition.timeline()::find)
            .map(edition::tablesOf)
            .orElse(List.of())) {
      if (path.equals(table.path() + PagePaths.HTML)) {
        reply.page(edition.table(table, words));
        return;
      }
      for (Export.Format format : Export.Format.values()) {
        if (path.equals(table.path() + format.ending())) {
          download(edition, table, format, words, reply);
          return;
        }
      }
    }
    reply.page(page(edition, path).orElseGet(() -> edition.missing(path)));
  }

  private static Optional<Html> page(Edition edition, String path) {
    Timeline timeline = edition.timeline();
    OptionalInt number = PagePaths.historyPage(path);
    if (number.isPresent() && number.getAsInt() <= HistoryPage.count(timeline)) {
      return Optional.of(edition.history(number.getAsInt()));
    }
    return PagePaths.versionOf(path)
        .flatMap(timeline::find)
        .map(edition::version)
        .or(
            () ->
                timeline.history().refs().stream()
                    .filter(
                        ref -> timeline.hasPage(ref) && PagePaths.branch(ref.name()).equals(path))
                    .findFirst()
                    .map(edition::branch));
  }

  private void download(
      Edition edition, TablePage.Subject table, Export.Format format, String words, Reply reply)
      throws IOException {
    try {
      export.send(
          table.version(), table.table(), TableQuery.parse(words, table.table()), format, reply);
    } catch (Refusal e) {
      if (e.getCause() instanceof Reply.ClientGone gone) {
        throw gone;
      }
      if (reply.isStarted()) {
        throw e;
      }
      reply.page(edition.message(table.path(), e.status(), e.reason()));
    }
  }
}
