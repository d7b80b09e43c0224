package dev.fdl.internal.sheets;

/**
 * Where a workbook's rows came from. It lies in a hidden sheet, since every program keeps those.
 *
 * @param table its uuid
 * @param sheet the name of the sheet that got the rows
 */
record Origin(String version, String table, String sheet) {
  static final String SHEET = "_fdl";
}
