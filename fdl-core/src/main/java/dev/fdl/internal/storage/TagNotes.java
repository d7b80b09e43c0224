package dev.fdl.internal.storage;

import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Remembers what each tag first named, and its pin. The note outlasts the tag, so a name that is
 * used again shows.
 */
public record TagNotes(Storage repo) {
  /** Empty for a tag that an older release made, and for a note that is damaged. */
  public Optional<Pins.Claim> first(RefName tag) throws IOException {
    Key key = Layout.noteOf(tag);
    try {
      return Requests.ifVisible(() -> repo.store().read(key, RefFile.MAX_BYTES))
          .flatMap(file -> Pins.in(Json.parse(file.bytes(), key.path())).stream().findFirst());
    } catch (Malformed tellsNothing) {
      return Optional.empty();
    }
  }

  /** Notes a tag's version, unless the name has a note. */
  public void note(RefName tag, VersionRecord version) throws IOException {
    repo.put(Layout.noteOf(tag), Body.of(Json.bytes(Pins.of(List.of(version)))));
  }

  /** Takes over another repository's note, unless the name has one here. */
  public void copy(RefName tag, Storage source) throws IOException {
    Optional<Pins.Claim> first = new TagNotes(source).first(tag);
    if (first.isPresent()) {
      JsonObject pins = JsonObject.of(first.get().version().text(), first.get().text());
      repo.put(Layout.noteOf(tag), Body.of(Json.bytes(new Pins(Optional.of(pins)))));
    }
  }

  /** Completes a sentence about a tag that names another version than it first did. */
  public static String remade(VersionId now, VersionId first) {
    return "names %s, but was first made for %s. Whoever cited it before meant that version"
        .formatted(now.abbreviated(), first.abbreviated());
  }
}
