package dev.fdl.serve;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A lake with a merge, an open branch, a tag, an expired version, and awkward names. */
final class Showcase {
  static final String MARKUP = "<img src=x onerror=\"document.title='run'\"></code>&amp;{{lake}}";
  static final String LONG = "quarterly_figures_".repeat(7);

  private Showcase() {}

  /** Returns the repository's folder. Its {@code main} has 1,150 towns. */
  static Path build(Path folder) {
    try (TestLake main = TestLake.in(folder)) {
      main.sql(
          "CREATE TABLE towns (id INT NOT NULL, name VARCHAR, place STRUCT(lat DOUBLE, lon DOUBLE))",
          "COMMENT ON TABLE towns IS 'One row for each town'",
          "COMMENT ON COLUMN towns.name IS 'In the local language'",
          "INSERT INTO towns SELECT i, 'town ' || i, NULL FROM range(300) r(i)");
      Version first = commit(main, "Add towns");
      main.sql("INSERT INTO towns SELECT i, 'town ' || i, NULL FROM range(300, 1200) r(i)");
      commit(main, "Add the north\n\nFrom the spring survey.\nTwo lines of detail.");
      main.repo().createRef(Ref.Kind.TAG, "release-1", Revision.head());
      main.repo().createRef(Ref.Kind.BRANCH, "rivers", Revision.head());
      main.checkout("rivers");
      main.sql("CREATE TABLE rivers AS SELECT i AS id FROM range(240) r(i)");
      commit(main, "Add rivers\n\nأنهار\nFrom the survey.");
      main.checkout("main");
      main.sql("DELETE FROM towns WHERE id < 50", "ALTER TABLE towns RENAME name TO title");
      commit(main, "Drop merged towns, and rename a column");
      main.repo()
          .merge(
              main.work(),
              MergeOptions.of(Revision.of("rivers")).withAuthor(Author.parse("tester")));
      main.sql(
          "CREATE TABLE %s (%s INT)".formatted(identifier(MARKUP), identifier(MARKUP)),
          "COMMENT ON TABLE %s IS %s".formatted(identifier(MARKUP), literal(MARKUP)),
          "CREATE TABLE %s AS SELECT 1 AS %s".formatted(LONG, LONG));
      main.commit(
          CommitOptions.of(MARKUP + " \u202Eflip")
              .withAuthor(new Author(MARKUP, Optional.empty())));
      String branch = "drafts/" + "a-long-name-".repeat(8) + "1";
      main.repo().createRef(Ref.Kind.BRANCH, branch, Revision.of("main~1"));
      main.checkout(branch);
      main.sql("DROP TABLE rivers");
      commit(main, LONG + " " + "and more words ".repeat(20));
      main.repo().expire(main.repo().planExpire(List.of(Revision.of(first.id()))));
      return main.root();
    }
  }

  private static Version commit(TestLake lake, String message) {
    return lake.commit(CommitOptions.of(message).withAuthor(Author.parse("tester")));
  }
}
