package dev.fdl.sheets;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.ImportOptions.DateOrder;
import dev.fdl.ImportOptions.DecimalMark;
import dev.fdl.Revision;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a CSV file was saved, it reads as the clean one does, or its cell is named. */
class SavedFormsTest {
  private static final String HEADER = "code,name,price,n,since,seen\n";
  private static final String CLEAN =
      HEADER
          + """
      007,Liège,1234.5,1234567890123456789,2026-03-04,2026-03-04 13:20:30
      b,"x, ""y\"\"
      z",1.234,2000,2026-03-25,
      """;

  @TempDir static Path folder;
  private static Desk desk;

  @BeforeAll
  static void makeTable() {
    desk =
        new Desk(
            folder,
            "tables.t.key = ['code']",
            "CREATE TABLE t (code VARCHAR, name VARCHAR NOT NULL, price DOUBLE, n BIGINT, since DATE, seen TIMESTAMP)",
            "INSERT INTO t VALUES ('007', 'Liège', 1234.5, 1234567890123456789, '2026-03-04', '2026-03-04 13:20:30'), ('b', e'x, \"y\"\\nz', 1.234, 2000, '2026-03-25', NULL)");
  }

  @AfterAll
  static void close() {
    desk.close();
  }

  @Test
  void theExportIsCleanAndMarkedAsUtf8() throws IOException {
    assertThat(desk.export()).isEqualTo("\ufeff" + CLEAN);
  }

  @Test
  void everyFormOfTheSameRowsChangesNothing() throws IOException {
    String german =
        """
        Code;Name;PRICE;n;since;seen
        007;Liège;1.234,50;1234567890123456789;04.03.2026;04.03.2026 13:20:30
        b;"x, ""y\"\"
        z";1,234;2.000;25.03.2026;
        """;
    for (String form :
        List.of(
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r").strip(),
            CLEAN.replace("seen\n", "seen\r\n\n,,,,,\n  \n") + "\n\n",
            "Prices, 2026\n\n" + CLEAN,
            "Prices,,,,,,\n" + CLEAN.replaceAll("(?<!\")\n", ",\n"),
            CLEAN.replaceAll(",(?! )", ", "),
            german,
            "sep=;\n" + german,
            german.replace(';', '\t').replace("1.234,50", "1\u00a0234,5"),
            "since,price,\"code\"\n3/25/2026,1.234,b\n3/4/2026,\"1,234.50\",\"007\"\n",
            "seen|code|since\n4 Mar 2026 1:20:30 PM|007|2026/03/04 00:00\n|b|March 25, 2026\n")) {
      assertThat(desk.run(desk.save(form)).rows().total()).as(form).isZero();
    }
    for (Charset charset : List.of(Charset.forName("windows-1252"), StandardCharsets.UTF_16)) {
      ImportOptions saved = desk.save(CLEAN, charset);
      assertThatThrownBy(() -> desk.run(saved))
          .hasMessageMatching("Cell (B2|A1) is not UTF-8 text");
      assertThat(desk.run(saved.withEncoding(charset)).rows().total()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      007,                | 7,                  | Cell A3 (code) has "7", which looks like what a spreadsheet makes of "007"
      007,                | 007 ,               | Cell A3 (code) has "007 ", which looks like
      007,                | ,                   | Cell A3 (code) is empty, but each row needs a key
      007,                | b,                  | Cell A4 (code) has "b", so its row has the same key as that of cell A3
      Liège               | ``                  | Cell B3 (name) is empty, but the column is NOT NULL
      1234.5              | 1234,5              | Cell G3 has "2026-03-04 13:20:30", but row 1 has no name
      1234.5              | 12%                 | Cell C3 (price) has "12%", which is not exactly
      1234567890123456789 | 1.23457E+18         | Cell D3 (n) has "1.23457E+18", which looks like
      1234567890123456789 | 1234567890123450000 | Cell D3 (n) has "1234567890123450000", which looks like
      2000                | 2.5                 | Cell D4 (n) has "2.5", which is not exactly
      2026-03-25          | 03/04/2026          | Cell E4 (since) has "03/04/2026", in which the day may
      2026-03-25          | 25/03/26            | Cell E4 (since) has "25/03/26", which is not exactly
      2026-03-25,         | 2026-03-25          | Cell F4 (seen) is missing
      13:20:30            | 13:20               | Cell F3 (seen) has "2026-03-04 13:20", which looks like
      13:20:30            | 13:20:30+02         | Cell F3 (seen) has "2026-03-04 13:20:30+02", which is not exactly
      z",                 | z,                  | Row 4 has a quote that is not closed
      price,              | prize,              | Cell C1 names a column "prize"
      price,              | Name,               | Cell C1 repeats the column "name"
      """)
  void whatIsInDoubtIsRefusedByItsCell(String was, String is, String message) throws IOException {
    ImportOptions saved = desk.save(CLEAN.replace(HEADER, HEADER + "\n").replace(was, is));
    assertThatThrownBy(() -> desk.run(saved))
        .isInstanceOf(FdlException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void whatASpreadsheetMakesOfACsvFileIsRefused() throws IOException {
    String[][] changes = {
      {"'1.10'", "1.1"},
      {"'+3212'", "3212"},
      {"'SEPT2'", "2-Sep"},
      {"'2026-03-04'", "3/4/2026"},
      {"'09:30'", "9:30"},
      {"'5%'", "5.00%"},
      {"'true'", "TRUE"},
      {"'10:20:30.123456'", "10:20:30.12"},
      {"9007199254740993", "9.00719925474099E+015"},
      {"pi()", "3.141592654"},
      {"3.14159::DOUBLE", "314.159"}
    };
    String cells =
        IntStream.range(0, changes.length)
            .mapToObj(i -> changes[i][0] + " AS c" + i)
            .collect(joining(", "));
    try (Desk other =
        new Desk(
            Files.createDirectory(folder.resolve("other")),
            "tables.t.key = ['id']",
            "CREATE TABLE t AS SELECT 1 AS id, " + cells)) {
      for (int i = 0; i < changes.length; i++) {
        ImportOptions saved = other.save("id,c%d\n1,%s\n".formatted(i, changes[i][1]));
        assertThatThrownBy(() -> other.run(saved))
            .as(changes[i][1])
            .hasMessageMatching("Cell B2 .*what a spreadsheet makes of.*");
      }
    }
  }

  @Test
  void aRowOfTotalsIsRefused() throws IOException {
    ImportOptions saved = desk.save(CLEAN + "Total,,1235.734,,,\n");
    assertThatThrownBy(() -> desk.run(saved))
        .hasMessageMatching("Cell A4 .* looks like a sum of the others");
  }

  @Test
  void aNewRowNeedsTheColumnsThatAreNotNull() throws IOException {
    ImportOptions saved = desk.save("code\n007\nb\nc\n");
    assertThatThrownBy(() -> desk.run(saved))
        .hasMessageStartingWith("The column \"name\" is NOT NULL");
  }

  @Test
  void aHeaderThatWasSortedAmongTheRowsIsRefused() throws IOException {
    ImportOptions saved = desk.save("007,1\ncode,n\nb,2\n");
    assertThatThrownBy(() -> desk.run(saved)).hasMessageStartingWith("Row 1 looks like data");
  }

  @Test
  void anOptionSettlesWhatIsAmbiguous() throws IOException {
    ImportOptions saved =
        desk.save("code;name;n;since\n7;a;1.000;03/04/2026\nb;a;;\n").withBranch("settled");
    assertThatThrownBy(() -> desk.run(saved.withAsTyped(true)))
        .hasMessageContaining("thousands or decimals");
    desk.run(saved.withAsTyped(true).withDecimal(DecimalMark.COMMA).withDates(DateOrder.MDY));
    assertThat(desk.rows("settled", "t"))
        .containsExactly("7|a|null|1000|2026-03-04|null", "b|a|1.234|null|null|null");
  }

  @Test
  void oneColumnOfDecimalCommasIsNotSplit() throws IOException {
    ImportOptions saved = desk.save("price\n1,5\n2,25\n").withTable("prices").withBranch("prices");
    assertThatThrownBy(() -> desk.run(saved))
        .hasMessage("It is not clear whether row 1 or row 2 is the header");
    desk.run(saved.withKey(List.of("price")));
    assertThat(desk.rows("prices", "prices")).containsExactly("1.5", "2.25");
  }

  @Test
  void aNewTableKeepsCodesAsText() throws IOException {
    desk.run(
        desk.save(
                "Stock, 2026\nid;zip;phone;price;day;sum\n1;007;+32;1,5;25.03.2026;'=1+1\n2;8;9;1.000;01.04.2026;\n")
            .withTable("shop.stock")
            .withBranch("stock")
            .withKey(List.of("ID")));
    assertThat(desk.rows("stock", "shop.stock"))
        .containsExactly("1|007|+32|1.5|2026-03-25|=1+1", "2|8|9|1000.0|2026-04-01|null");
    try (LakeView made = desk.lake.repo().read(desk.lake.repo().resolve(Revision.of("stock")))) {
      assertThat(made.declarations().tables())
          .extracting(Declarations.TableRules::key)
          .containsExactlyInAnyOrder(List.of("code"), List.of("ID"));
    }
  }
}
