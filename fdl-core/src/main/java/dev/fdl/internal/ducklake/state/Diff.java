package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNull;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Lists what differs between two states that were read together. */
final class Diff {
  private static final List<String> SCOPES = List.of("lake", "schema", "table", "view", "macro");

  private final CatalogState before;
  private final CatalogState after;
  private final List<Change> list = new ArrayList<>();

  private Diff(CatalogState before, CatalogState after) {
    this.before = before;
    this.after = after;
  }

  static List<Change> between(CatalogState before, CatalogState after) {
    Diff diff = new Diff(before, after);
    diff.settings(diff.of("lake", "lake"), "", "");
    diff.declarations();
    diff.objects("schema", LakeState::schemas, (changes, old, now) -> {});
    diff.tables();
    diff.objects(
        "view",
        LakeState::views,
        (changes, old, now) ->
            changes.value("change_view", definition(before, old), definition(after, now)));
    diff.macros();
    diff.list.sort(
        Comparator.comparingInt((Change change) -> SCOPES.indexOf(change.scope()))
            .thenComparing(Change::name));
    return List.copyOf(diff.list);
  }

  private ChangeList of(String scope, String name) {
    return new ChangeList(list, scope, name, Optional.empty());
  }

  private interface Both {
    void compare(ChangeList changes, String oldUuid, String newUuid);
  }

  /** Reports what is dropped, created and renamed, and passes on each pair that remains. */
  private void objects(String scope, Function<LakeState, Map<String, ?>> objects, Both both) {
    Map<String, String> matched = TablePair.match(before.state(), after.state(), objects);
    Set<String> remaining = new HashSet<>(matched.values());
    for (String uuid : objects.apply(before.state()).keySet()) {
      if (!remaining.contains(uuid)) {
        lifecycle(of(scope, nameOf(before, uuid)), "drop_", before.size(uuid), Size.NONE);
      }
    }
    for (String uuid : objects.apply(after.state()).keySet()) {
      ChangeList changes = of(scope, nameOf(after, uuid));
      String oldUuid = matched.get(uuid);
      if (oldUuid == null) {
        lifecycle(changes, "create_", Size.NONE, after.size(uuid));
        continue;
      }
      if (!nameOf(before, oldUuid).equals(changes.name())) {
        changes.add("rename_" + scope, nameOf(before, oldUuid), changes.name(), true);
      }
      both.compare(changes, oldUuid, uuid);
      settings(changes, oldUuid, uuid);
    }
  }

  private static String nameOf(CatalogState lake, String uuid) {
    return lake.state().nameOf(uuid).orElseThrow();
  }

  private static void lifecycle(ChangeList changes, String verb, Size was, Size is) {
    boolean breaking = verb.equals("drop_");
    if (changes.scope().equals("table")) {
      changes.data(verb + "table", new Change.Data(was, is, is.files(), was.files(), 0), breaking);
    } else {
      changes.add(verb + changes.scope(), "", "", breaking);
    }
  }

  private void tables() {
    Map<String, Long> added = new HashMap<>();
    Map<String, Long> removed = new HashMap<>();
    Map<String, Long> changed = new HashMap<>();
    Map<LakeState.FileId, ?> oldFiles = before.state().files();
    Map<LakeState.FileId, ?> newFiles = after.state().files();
    for (LakeState.FileId file : LakeState.differing(oldFiles, newFiles)) {
      (!oldFiles.containsKey(file) ? added : newFiles.containsKey(file) ? changed : removed)
          .merge(file.table(), 1L, Long::sum);
    }
    objects(
        "table",
        LakeState::tables,
        (changes, old, now) -> {
          TablePair pair = new TablePair(before.table(old), after.table(now));
          Change.Data data =
              new Change.Data(
                  before.size(old),
                  after.size(now),
                  added.getOrDefault(now, 0L),
                  removed.getOrDefault(old, 0L),
                  changed.getOrDefault(now, 0L));
          if (pair.isReplaced()) {
            changes.data("replace_table", data, false);
          }
          new ColumnDiff(pair, changes).run();
          if (!pair.isReplaced()
              && data.filesAdded() + data.filesRemoved() + data.filesChanged() > 0) {
            changes.data("change_data", data, false);
          }
        });
  }

  private static String definition(CatalogState lake, String uuid) {
    LakeState.View view = requireNonNull(lake.state().views().get(uuid));
    return view.aliases().isEmpty() ? view.sql() : "(" + view.aliases() + ") " + view.sql();
  }

  private void macros() {
    Map<LakeState.MacroKey, LakeState.Macro> old = before.state().macros();
    for (LakeState.MacroKey key : LakeState.differing(old, after.state().macros())) {
      boolean dropped = !after.state().macros().containsKey(key);
      LakeState holder = (dropped ? before : after).state();
      String name = requireNonNull(holder.macros().get(key)).name();
      String verb = dropped ? "drop" : old.containsKey(key) ? "change" : "create";
      of("macro", holder.qualify(new LakeState.Name(key.schema(), name)))
          .add(verb + "_macro", "", "", dropped);
    }
  }

  /** A key that only followed a rename has not changed. */
  private void declarations() {
    Map<String, String> old =
        Renames.follow(Declared.of(before.state()), before.state(), after.state()).options();
    Map<String, String> now = Declared.of(after.state()).options();
    for (String option : new TreeSet<>(LakeState.differing(old, now))) {
      Declared.tableOf(option)
          .map(table -> of("table", table))
          .orElse(of("lake", "lake"))
          .value("change_declaration", declaration(option, old), declaration(option, now));
    }
  }

  private static String declaration(String option, Map<String, String> options) {
    String value = options.get(option);
    return value == null
        ? ""
        : Declared.nameOf(option)
            + " = "
            + (option.startsWith(Declared.KEY)
                ? String.join(", ", Declared.unquote(value))
                : value);
  }

  private void settings(ChangeList changes, String oldOwner, String newOwner) {
    Map<String, String> old = settingsOf(before, oldOwner);
    Map<String, String> now = settingsOf(after, newOwner);
    for (String key : new TreeSet<>(LakeState.differing(old, now))) {
      changes.value(
          key.equals("comment") ? "change_comment" : "change_option",
          old.getOrDefault(key, ""),
          now.getOrDefault(key, ""));
    }
  }

  private static Map<String, String> settingsOf(CatalogState lake, String owner) {
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<Setting, String> entry : lake.state().settings().entrySet()) {
      Setting setting = entry.getKey();
      if (setting.owner().equals(owner)
          && setting.kind() != Setting.Kind.COLUMN_TAG
          && !Declared.isDeclaration(setting)) {
        String key = setting.key();
        settings.put(key, (key.equals("comment") ? "" : key + " = ") + entry.getValue());
      }
    }
    return settings;
  }
}
