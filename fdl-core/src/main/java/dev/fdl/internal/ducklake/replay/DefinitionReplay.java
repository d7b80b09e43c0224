package dev.fdl.internal.ducklake.replay;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;
import static dev.fdl.internal.ducklake.state.LakeState.differing;

import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.MacroKey;
import dev.fdl.internal.ducklake.state.LakeState.Name;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Replay} that brings schemas, tables, views, macros and settings to the
 * merged state.
 */
final class DefinitionReplay {
  private static final String LIVE = " AND end_snapshot IS NULL";

  private final Edit edit;
  private final LakeState ours;
  private final LakeState merged;

  DefinitionReplay(Edit edit) {
    this.edit = edit;
    this.ours = edit.ours.state();
    this.merged = edit.merged;
  }

  void run() throws SQLException {
    schemas();
    tables();
    views();
    macros();
    settings();
  }

  private void schemas() throws SQLException {
    for (String uuid : differing(ours.schemas(), merged.schemas())) {
      String name = merged.schemas().get(uuid);
      long id = edit.id(uuid);
      if (name == null) {
        edit.end(CatalogTable.SCHEMA, "schema_id = " + id);
        edit.note("dropped_schema", id);
      } else if (ours.schemas().containsKey(uuid)) {
        edit.target.execute(
            "UPDATE ducklake_schema SET schema_name = ? WHERE schema_id = ?", name, id);
      } else if (!edit.theirs.ids().containsKey(uuid)) {
        edit.target.execute(
            "INSERT INTO ducklake_schema VALUES (?, ?::UUID, ?, NULL, ?, ?, true)",
            id,
            uuid,
            edit.snapshotId(),
            name,
            Replay.folderOfNew(name, uuid));
        edit.note("created_schema", identifier(name));
      } else {
        edit.copy(
            CatalogTable.SCHEMA,
            "schema_id = " + edit.theirs.id(uuid),
            Map.of("schema_id", id, "schema_uuid", literal(uuid)));
        edit.note("created_schema", identifier(name));
      }
    }
  }

  private void tables() throws SQLException {
    for (String uuid : differing(ours.tables(), merged.tables())) {
      Name name = merged.tables().get(uuid);
      long id = edit.id(uuid);
      String rows = "table_id = " + id;
      edit.end(CatalogTable.TABLE, rows);
      if (name == null) {
        for (CatalogTable part : CatalogTable.values()) {
          if (part.has("table_id") && part.has("end_snapshot")) {
            edit.end(part, rows);
          }
        }
        edit.note("dropped_table", id);
        continue;
      }
      if (ours.tables().containsKey(uuid)) {
        edit.copy(
            edit.ours.catalog(),
            CatalogTable.TABLE,
            "WHERE " + rows + LIVE,
            Map.of("table_name", literal(name.name()), "schema_id", edit.id(name.schema())));
      } else if (edit.theirs.ids().containsKey(uuid)) {
        createTable(uuid, name);
      } else {
        edit.target.execute(
            "INSERT INTO ducklake_table VALUES (?, ?::UUID, ?, NULL, ?, ?, ?, true)",
            id,
            uuid,
            edit.snapshotId(),
            edit.id(name.schema()),
            name.name(),
            Replay.folderOfNew(name.name(), uuid));
      }
      edit.note("created_table", quoted(name));
      edit.startSchemaVersion(id);
    }
    for (String uuid : differing(ours.shapes(), merged.shapes())) {
      if (merged.shapes().containsKey(uuid)) {
        ShapeReplay.run(edit, uuid);
      }
    }
  }

  private void createTable(String uuid, Name name) throws SQLException {
    long source = edit.theirs.id(uuid);
    long schema = edit.id(name.schema());
    String folder = LakeFiles.of(edit.theirs.catalog()).folderOfTable(source);
    String parent = LakeFiles.of(edit.target).folderOfSchema(schema);
    boolean relative = folder.startsWith(parent);
    edit.copy(
        CatalogTable.TABLE,
        "table_id = " + source + LIVE,
        Map.of(
            "table_id",
            edit.id(uuid),
            "table_uuid",
            literal(uuid),
            "table_name",
            literal(name.name()),
            "schema_id",
            schema,
            "path",
            literal(relative ? folder.substring(parent.length()) : edit.dataPath + folder),
            "path_is_relative",
            relative));
  }

  private void views() throws SQLException {
    for (String uuid : differing(ours.views(), merged.views())) {
      LakeState.View view = merged.views().get(uuid);
      long id = edit.id(uuid);
      edit.end(CatalogTable.VIEW, "view_id = " + id);
      if (view == null) {
        edit.note("dropped_view", id);
      } else {
        edit.copy(
            CatalogTable.VIEW,
            "view_id = " + edit.theirs.id(uuid) + LIVE,
            Map.of(
                "view_id",
                id,
                "view_uuid",
                literal(uuid),
                "view_name",
                literal(view.name().name()),
                "schema_id",
                edit.id(view.name().schema())));
        edit.note("created_view", quoted(view.name()));
      }
    }
  }

  private void macros() throws SQLException {
    for (MacroKey key : differing(ours.macros(), merged.macros())) {
      String kind = key.type().equals("table") ? "table_macro" : "scalar_macro";
      Long old = edit.ours.macroIds().get(key);
      if (old != null) {
        edit.end(CatalogTable.MACRO, "macro_id = " + old);
        edit.note("dropped_" + kind, old);
      }
      LakeState.Macro macro = merged.macros().get(key);
      if (macro != null) {
        String rows = "macro_id = " + edit.theirs.macroIds().get(key);
        Map<String, Long> ids =
            Map.of("macro_id", edit.newCatalogId(), "schema_id", edit.id(key.schema()));
        edit.copy(CatalogTable.MACRO, rows, ids);
        edit.copy(CatalogTable.MACRO_IMPL, rows, ids);
        edit.copy(CatalogTable.MACRO_PARAMETERS, rows, ids);
        edit.note("created_" + kind, quoted(new Name(key.schema(), macro.name())));
      }
    }
  }

  private void settings() throws SQLException {
    for (Setting setting : differing(ours.settings(), merged.settings())) {
      String value = merged.settings().get(setting);
      if (setting.kind() == Setting.Kind.OPTION) {
        option(setting, value);
      } else {
        tag(setting, value);
      }
    }
  }

  private void tag(Setting tag, @Nullable String value) throws SQLException {
    long id = edit.id(tag.owner());
    boolean onColumn = tag.kind() == Setting.Kind.COLUMN_TAG;
    CatalogTable table = onColumn ? CatalogTable.COLUMN_TAG : CatalogTable.TAG;
    String ownerColumns = onColumn ? "table_id, column_id" : "object_id";
    String owner = onColumn ? id + ", " + tag.column() : Long.toString(id);
    edit.end(table, "(%s, key) = (%s, %s)".formatted(ownerColumns, owner, literal(tag.key())));
    if (value != null) {
      edit.target.execute(
          "INSERT INTO %s VALUES (%s, ?, NULL, ?, ?)".formatted(table.sqlName(), owner),
          edit.snapshotId(),
          tag.key(),
          value);
    }
    if (merged.tables().containsKey(tag.owner())) {
      edit.note("altered_table", id);
    } else if (merged.views().containsKey(tag.owner())) {
      edit.note("altered_view", id);
    }
  }

  /** Options have no history. */
  private void option(Setting option, @Nullable String value) throws SQLException {
    boolean global = option.owner().isEmpty();
    Long id = global ? null : edit.id(option.owner());
    edit.target.execute(
        "DELETE FROM ducklake_metadata WHERE key = ? AND scope_id IS NOT DISTINCT FROM ?::BIGINT",
        option.key(),
        id);
    if (value != null) {
      String scope = merged.schemas().containsKey(option.owner()) ? "schema" : "table";
      edit.target.execute(
          "INSERT INTO ducklake_metadata VALUES (?, ?, ?, ?)",
          option.key(),
          value,
          global ? null : scope,
          id);
    }
  }

  private String quoted(Name name) {
    return identifier(merged.schemas().getOrDefault(name.schema(), ""))
        + "."
        + identifier(name.name());
  }
}
