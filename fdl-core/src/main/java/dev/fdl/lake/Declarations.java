package dev.fdl.lake;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a lake's publishers have declared about it. Only fdl implements this interface. */
public interface Declarations {
  /**
   * What is declared for one table, which need not exist.
   *
   * @param key the columns that tell its rows apart; none if it has no key
   * @param storesFiles whether a rebuild keeps its new files, however few rows changed
   * @param merge without one, it merges by rows unless both sides rebuilt it
   */
  record TableRules(
      String schema, String name, List<String> key, boolean storesFiles, Optional<MergeRule> merge)
      implements Named {}

  /**
   * What is exported as Iceberg at each publish.
   *
   * @param base the address at which readers find the repository, if that is a web host
   */
  record IcebergRules(List<String> branches, Optional<String> base) {}

  /** How a table merges if both sides have changed it. */
  enum MergeRule {
    /** Cell by cell, even if both rebuilt it. */
    ROWS,
    OURS,
    THEIRS,
    /** Only a job can give its rows, so it is built again. */
    DERIVED
  }

  Optional<IcebergRules> iceberg();

  Optional<String> title();

  /** In Markdown. */
  Optional<String> description();

  Optional<String> license();

  Optional<String> source();

  /** Whether a version may have a change that breaks readers' queries. */
  boolean allowsBreaking();

  /** Names are in lower case. */
  List<TableRules> tables();

  /** By name, the queries that must return no row. */
  Map<String, String> checks();

  /** By name, the queries whose rows are counted, and stop nothing. */
  Map<String, String> warnings();

  /** Patterns for the schemas, tables and views that are never published. */
  List<String> ignore();

  /** Which versions a prune keeps unless it is told, by the names of the settings. */
  Map<String, String> retention();

  /** The text that declares all this again; empty if nothing is declared. */
  String toToml();

  /** The names of a table's key columns; none if it has no key. */
  List<String> keyOf(Named table);
}
