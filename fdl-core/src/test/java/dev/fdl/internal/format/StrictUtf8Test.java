package dev.fdl.internal.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.store.Key;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class StrictUtf8Test {
  private static final VersionId ID = ParserPropertiesTest.ID;

  private static void check(String text, Function<byte[], Object> read, Object expected) {
    assertThat(read.apply(text.getBytes(UTF_8))).isEqualTo(expected);
    assertThat(read.apply(("\ufeff" + text).getBytes(UTF_8))).isEqualTo(expected);
    String stray = text.contains("é") ? text : text + "é";
    for (byte[] bad : List.of(stray.getBytes(ISO_8859_1), text.getBytes(UTF_16))) {
      assertThatThrownBy(() -> read.apply(bad))
          .isInstanceOf(Malformed.class)
          .hasMessage("f cannot be read: it is not valid UTF-8");
    }
  }

  @Test
  void storedFilesMayHaveAByteOrderMarkButNoOtherEncoding() {
    Set<Key> files = Set.of(new Key("data/é"));
    check(
        ParserPropertiesTest.RECORD.replace("\"m\"", "\"é\""),
        bytes -> VersionRecord.parse(bytes, ID, "f").message(),
        "é");
    check(ID + "\n", bytes -> RefFile.parse(bytes, "f"), ID);
    check("ref: refs/heads/main\n", bytes -> RefFile.parseHead(bytes, "f"), RefName.MAIN);
    check(
        ParserPropertiesTest.HASH + "  data/é\n",
        bytes -> Manifest.parse(bytes, "f").keys(),
        files);
    check("file data/é\n", bytes -> SweepList.parse(bytes, "f").files(), files);
  }
}
