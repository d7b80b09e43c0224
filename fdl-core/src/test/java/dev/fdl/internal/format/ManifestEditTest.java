package dev.fdl.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.store.Key;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ManifestEditTest {
  @Provide
  Arbitrary<Map<Key, String>> hashes() {
    Arbitrary<Key> keys =
        Arbitraries.of("a", "b", "/", ".", "\\", "\n", "é", "\uFB01", "😀")
            .list()
            .ofMaxSize(3)
            .map(parts -> String.join("", parts))
            .filter(Key::isValid)
            .map(Key::new);
    return Arbitraries.maps(keys, Arbitraries.of("0", "f").map(digit -> digit.repeat(64)))
        .ofMaxSize(8);
  }

  @Property(seed = "3", tries = 500)
  void editingTheTextEqualsEditingAMap(
      @ForAll("hashes") Map<Key, String> start,
      @ForAll("hashes") Map<Key, String> removed,
      @ForAll("hashes") Map<Key, String> added) {
    Manifest before = Manifest.parse(new Manifest(start).toBytes(), "start");
    Map<Key, String> expected = new TreeMap<>(start);
    expected.keySet().removeAll(removed.keySet());
    expected.putAll(added);

    Manifest after = before.edit(removed.keySet(), added);

    assertThat(after.toBytes()).isEqualTo(new Manifest(expected).toBytes());
    assertThat(after.keys()).containsExactlyElementsOf(expected.keySet());
    removed.keySet().forEach(key -> assertThat(after.hashOf(key)).isEqualTo(expected.get(key)));
    expected.keySet().removeAll(start.keySet());
    assertThat(after.keysNotIn(before)).isEqualTo(expected.keySet());
  }
}
