package dev.fdl.vgi.internal.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The messages of {@code ATTACH} and {@code vgi_catalogs()}. */
public final class Attaching {
  private Attaching() {}

  /** A catalog that can be attached. */
  public record CatalogInfo(
      String name, List<OptionSpec> attachOptionSpecs, List<Release> releases) {}

  /** An option of {@code ATTACH}. The field {@code value} of {@code type} has the option's type. */
  public record OptionSpec(String name, String description, Schema type) {}

  /** A setting that the client adds to its DuckDB. */
  public record SettingSpec(String name, String description, Schema type) {}

  /** A value for {@code data_version_spec}. */
  public record Release(String version, Instant releasedAt, String summary) {}

  /** The name is the string after {@code ATTACH}: the client never sends its {@code AS} alias. */
  public record AttachRequest(
      String name, @Nullable Bytes options, @Nullable String dataVersionSpec) {}

  /** The opaque data comes back with later calls, which may reach another process. */
  public record AttachReply(
      Bytes attachOpaqueData,
      List<SettingSpec> settings,
      List<AttachCatalogInfo> attachCatalogs,
      String comment,
      Map<String, String> tags,
      @Nullable String resolvedDataVersion) {}

  /** A companion: a database that the client attaches for itself, beside the catalog. */
  public record AttachCatalogInfo(
      String alias, String target, Map<String, String> options, boolean required) {}
}
