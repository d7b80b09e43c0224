package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.store.Body;

/** The one-line files: refs, holds and {@code HEAD}. */
public final class RefFile {
  public static final int MAX_BYTES = 4096;

  private RefFile() {}

  public static VersionId parse(byte[] bytes, String source) {
    String line = line(bytes, source);
    if (!VersionId.isValid(line)) {
      throw Malformed.file(source, "it does not hold a version id");
    }
    return new VersionId(line);
  }

  public static RefName parseHead(byte[] bytes, String source) {
    String line = line(bytes, source);
    return RefName.fromPath(line.startsWith("ref:") ? line.substring(4).strip() : "")
        .filter(RefName::isBranch)
        .orElseThrow(() -> Malformed.file(source, "it is not like \"ref: refs/heads/main\""));
  }

  private static String line(byte[] bytes, String source) {
    if (bytes.length > MAX_BYTES) {
      throw Malformed.file(source, "it is larger than the limit of 4 KB");
    }
    return Text.utf8(bytes, source).strip();
  }

  public static Body body(VersionId id) {
    return Body.of((id + "\n").getBytes(UTF_8));
  }

  public static Body headBody(RefName branch) {
    return Body.of(("ref: " + branch.key() + "\n").getBytes(UTF_8));
  }
}
