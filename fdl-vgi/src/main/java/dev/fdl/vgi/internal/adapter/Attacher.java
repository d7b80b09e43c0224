package dev.fdl.vgi.internal.adapter;

import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.History;
import dev.fdl.LogEntry;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.vgi.internal.protocol.Attaching.AttachCatalogInfo;
import dev.fdl.vgi.internal.protocol.Attaching.AttachReply;
import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Attaching.CatalogInfo;
import dev.fdl.vgi.internal.protocol.Attaching.OptionSpec;
import dev.fdl.vgi.internal.protocol.Attaching.Release;
import dev.fdl.vgi.internal.protocol.Attaching.SettingSpec;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.wire.Records;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code vgi_catalogs()} and {@code ATTACH}.
 *
 * @param root where the client finds the repository's files
 */
record Attacher(WorkerRepo worker, String root) {
  private static final int DEFAULT_VERSIONS = 20;

  /** The options of {@code ATTACH}. */
  private record Options(@Nullable String versions) {}

  /** Gives an option its type, which clients take from the field {@code value}. */
  private record TextType(@Nullable String value) {}

  private record FlagType(boolean value) {}

  CatalogInfo describe() {
    History history = worker.repo().history();
    MainLine mainLine = new MainLine(history);
    Set<String> refNames = history.refs().stream().map(Ref::name).collect(toSet());
    List<Release> releases = new ArrayList<>();
    for (LogEntry entry : history.entries(history.walk(Integer.MAX_VALUE))) {
      if (!entry.expired()) {
        Version version = entry.version();
        entry.refs().stream()
            .filter(ref -> ref.kind() == Ref.Kind.TAG)
            .forEach(tag -> releases.add(release(tag.name(), version)));
        String number = "v" + version.seq();
        // A ref that is called "v2" would take that name for itself.
        boolean numbered = mainLine.contains(version) && !refNames.contains(number);
        releases.add(release(numbered ? number : version.id().text(), version));
      }
    }
    List<OptionSpec> options =
        List.of(
            new OptionSpec(
                "versions",
                "How many of the newest versions get a companion, or 'all'",
                Records.schemaOf(TextType.class)),
            new OptionSpec(
                "read_only",
                "Changes nothing: the catalog is always read-only",
                Records.schemaOf(FlagType.class)));
    return new CatalogInfo(worker.name(), options, releases);
  }

  private static Release release(String name, Version version) {
    return new Release(name, version.createdAt(), version.message());
  }

  AttachReply attach(AttachRequest request, boolean writable) {
    int count = countIn(request.options());
    Repo repo = worker.repo();
    Optional<String> spec =
        Optional.ofNullable(request.dataVersionSpec()).filter(text -> !text.isBlank());
    Optional<Version> current =
        spec.isPresent()
            ? Optional.of(worker.live(Revision.ofSql(spec.get())))
            : repo.find(Revision.head()).map(worker::requireLive);
    // Only the current version must be whole. Others that are damaged are left out.
    History history = repo.history();
    Set<Version> wanted = new LinkedHashSet<>(history.walk(count));
    history.refs().forEach(ref -> history.find(ref.version()).ifPresent(wanted::add));
    Set<Version> offered = new LinkedHashSet<>();
    current.ifPresent(offered::add);
    offered.addAll(history.attachable(List.copyOf(wanted)));

    MainLine mainLine = new MainLine(history);
    String prefix = prefix(request.name());
    Map<VersionId, String> aliases = new LinkedHashMap<>();
    List<AttachCatalogInfo> companions = new ArrayList<>();
    for (Version version : offered) {
      String suffix = mainLine.contains(version) ? "" : "_" + version.id().abbreviated();
      String alias = prefix + "_v" + version.seq() + suffix;
      aliases.put(version.id(), alias);
      companions.add(companion(alias, version, current.equals(Optional.of(version))));
    }
    AttachState state = AttachState.of(spec.orElse("HEAD"), current.map(Version::id), aliases);
    return new AttachReply(
        Records.encode(state),
        writable ? List.of(soleTarget()) : List.of(),
        companions,
        current
            .map(version -> history.names().label(version) + ": " + version.message())
            .orElse("No version yet"),
        current
            .map(version -> Map.of("fdl_version", version.id().text(), "fdl_alias", state.alias()))
            .orElse(Map.of()),
        // A resolved version costs the client another worker process, so it is sent only if one was
        // asked for.
        spec.isPresent() ? state.version() : null);
  }

  /**
   * A client ties a COPY format to the first worker that offered it, even after DETACH, and tells
   * no worker. But it refuses an ATTACH that gives a setting another type. This one's type names
   * the repository, so a session cannot attach a second one for writing.
   */
  private SettingSpec soleTarget() {
    Field location = Field.nullable(root, ArrowType.Bool.INSTANCE);
    Field value =
        new Field("value", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(location));
    return new SettingSpec(
        "fdl_one_writable_repository_per_session",
        "Its type names the repository that COPY writes to",
        new Schema(List.of(value)));
  }

  /** Aliases start with the string after {@code ATTACH}, unless that is empty or a location. */
  private String prefix(String typed) {
    return typed.matches("[^/\\\\:\\p{Cntrl}]{1,200}") ? typed : worker.name();
  }

  private static int countIn(@Nullable Bytes options) {
    String typed = options == null ? null : Records.decode(Options.class, options).versions();
    if (typed == null) {
      return DEFAULT_VERSIONS;
    }
    if (typed.strip().equalsIgnoreCase("all")) {
      return Integer.MAX_VALUE;
    }
    if (!typed.strip().matches("[0-9]{1,9}")) {
      throw new FdlException(
          Text.quote(typed) + " is not a number of versions",
          "Write versions 50, or versions 'all'.");
    }
    return Integer.parseInt(typed.strip());
  }

  private AttachCatalogInfo companion(String alias, Version version, boolean required) {
    // A companion takes no READ_ONLY. META_READ_ONLY opens the catalog's file read-only, and
    // SNAPSHOT_TIME makes DuckLake refuse a write before it makes any data file.
    Map<String, String> options =
        Map.of(
            "META_READ_ONLY", "true",
            "SNAPSHOT_TIME", "9999-12-31 00:00:00+00",
            "DATA_PATH", root + worker.repo().hosting().dataDir(),
            "OVERRIDE_DATA_PATH", "1");
    String catalog = "ducklake:" + worker.repo().hosting().url(version, root);
    return new AttachCatalogInfo(alias, catalog, options, required);
  }
}
