package dev.fdl.iceberg;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.json.Json;
import dev.fdl.common.sql.Sql;
import java.util.List;

/** What a user of one engine pastes to read a catalog. */
public record Snippet(String engine, String code) {
  /**
   * One for each engine that is tested.
   *
   * @param catalog the catalog's address
   * @param table a schema's name and a table's, for the first query
   * @param needsToken whether they get the words {@code your token}, for the user to replace
   */
  public static List<Snippet> all(String catalog, List<String> table, boolean needsToken) {
    String load =
        "from pyiceberg.catalog.rest import RestCatalog\ntable = RestCatalog(\"lake\", uri=%s%s).load_table((%s))\n"
            .formatted(
                Json.text(catalog),
                needsToken ? ", token=\"your token\"" : "",
                table.stream().map(Json::text).collect(joining(", ")));
    String duckDb =
        "ATTACH '' AS lake (TYPE iceberg, ENDPOINT %s, %s, DEFAULT_SCHEMA 'main');\nFROM lake.%s LIMIT 10;"
            .formatted(
                Sql.literal(catalog),
                needsToken ? "TOKEN 'your token'" : "AUTHORIZATION_TYPE 'none'",
                table.stream().map(Sql::identifier).collect(joining(".")));
    String spark =
        "spark.jars.packages org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:1.12.0,org.apache.iceberg:iceberg-aws-bundle:1.12.0\n"
            + "spark.sql.catalog.lake org.apache.iceberg.spark.SparkCatalog\nspark.sql.catalog.lake.type rest\nspark.sql.catalog.lake.uri "
            + catalog
            + (needsToken ? "\nspark.sql.catalog.lake.token your token" : "");
    return List.of(
        new Snippet("pyiceberg", load + "print(table.scan(limit=10).to_arrow())"),
        new Snippet(
            "Polars",
            "import polars\n" + load + "print(polars.scan_iceberg(table).head(10).collect())"),
        new Snippet("DuckDB's iceberg extension", duckDb),
        new Snippet("Spark, in spark-defaults.conf", spark));
  }
}
