package dev.fdl;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** Which file {@link Repo#importTable} merges into which table, and how it is read. */
@Value.Immutable
public abstract class ImportOptions implements WithImportOptions {
  /** What becomes of the base's rows that the file lacks. */
  public enum Missing {
    DELETE,
    KEEP
  }

  /** Whether 03/04/2026 is in April or in March. */
  public enum DateOrder {
    DMY,
    MDY
  }

  /** What stands before a number's fraction. */
  public enum DecimalMark {
    POINT,
    COMMA
  }

  /** Imports into the default branch, under the login name. */
  public static ImportOptions of(String table, Path file, String message) {
    return ImmutableImportOptions.of(table, file, message, Author.login());
  }

  @Value.Parameter
  public abstract String table();

  /** Its name ends in {@code .xlsx}, {@code .csv} or {@code .parquet}. */
  @Value.Parameter
  public abstract Path file();

  @Value.Parameter
  public abstract String message();

  @Value.Parameter
  public abstract Author author();

  /** The version that the file was exported from. A workbook remembers it. */
  public abstract Optional<Revision> base();

  /** A branch that does not exist is started at the base. */
  public abstract Optional<String> branch();

  /** The columns that tell rows apart, instead of the declared key. A new table declares them. */
  public abstract List<String> key();

  /** Who wins a conflict. Ours is the branch, and theirs is the file. */
  public abstract Optional<Resolution.Side> winner();

  /** Without this, a few missing rows are deleted, and many are refused. */
  public abstract Optional<Missing> missing();

  /** Needed only if the file does not show it. */
  public abstract Optional<DateOrder> dates();

  /** Needed only if the file does not show it. */
  public abstract Optional<DecimalMark> decimal();

  /** A CSV file's encoding, if that is not UTF-8. */
  public abstract Optional<Charset> encoding();

  /** A workbook's sheet, if it has several. */
  public abstract Optional<String> sheet();

  /** Takes the values that look as if a spreadsheet had mangled them, such as 7 for 007. */
  @Value.Default.Boolean(false)
  public abstract boolean asTyped();

  /** Merges and checks, and publishes nothing. */
  @Value.Default.Boolean(false)
  public abstract boolean dryRun();
}
