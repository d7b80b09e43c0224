package dev.fdl.spark.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.spark.FdlCatalog;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** Runs one statement with a repository as the catalog {@code lake}, and prints CSV. */
public final class CsvQuery {
  private CsvQuery() {}

  public static void main(String[] args) {
    if (args.length < 2 || !Stream.of(args).skip(2).allMatch(setting -> setting.contains("="))) {
      System.err.println("Usage: CsvQuery REPOSITORY SQL [SETTING=VALUE]...");
      System.exit(2);
    }
    SparkConf conf =
        new SparkConf()
            .setIfMissing("spark.master", "local[*]")
            .setIfMissing("spark.app.name", "fdl")
            .set("spark.sql.catalog.lake", FdlCatalog.class.getName())
            .set("spark.sql.catalog.lake.repo", args[0])
            .set("spark.sql.defaultCatalog", "lake");
    Stream.of(args)
        .skip(2)
        .map(setting -> setting.split("=", 2))
        .forEach(setting -> conf.set("spark.sql.catalog.lake." + setting[0], setting[1]));
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    int status = 0;
    try (Writer out =
        new BufferedWriter(
            new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8))) {
      print(spark.sql(args[1]), out);
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      System.err.println("Error: " + reason(e));
      status = 1;
    }
    spark.stop();
    System.exit(status);
  }

  private static void print(Dataset<Row> result, Writer out) throws IOException {
    String[] names = result.columns();
    if (names.length == 0) {
      return;
    }
    // By position, since a result's names can repeat.
    String[] positions = new String[names.length];
    Arrays.setAll(positions, index -> "c" + index);
    Iterator<Row> rows =
        result
            .toDF(positions)
            .select(
                Stream.of(positions)
                    .map(name -> functions.col(name).cast(DataTypes.StringType))
                    .toArray(org.apache.spark.sql.Column[]::new))
            .toLocalIterator();
    // A query that fails at once prints no header.
    boolean more = rows.hasNext();
    out.write(Stream.of(names).map(CsvQuery::field).collect(joining(",", "", "\n")));
    for (; more; more = rows.hasNext()) {
      Row row = rows.next();
      out.write(
          IntStream.range(0, names.length)
              .mapToObj(index -> row.isNullAt(index) ? "" : field(row.getString(index)))
              .collect(joining(",", "", "\n")));
    }
  }

  /** An empty text is quoted, to tell it from a null. */
  private static String field(String text) {
    return text.isEmpty() ? "\"\"" : StringEscapeUtils.escapeCsv(text);
  }

  private static String reason(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof FdlException) {
        return String.valueOf(cause.getMessage());
      }
    }
    return requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
