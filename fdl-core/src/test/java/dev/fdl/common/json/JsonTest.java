package dev.fdl.common.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class JsonTest {
  record Item(String name, long rowCount) {}

  record Doc(Optional<VersionId> pickedFrom, List<Item> items, boolean done) {}

  record Nullables(@Nullable String present, Optional<String> absent) {}

  private static JsonObject parse(String text) {
    return Json.parse(text.replace('\'', '"'), "f.json");
  }

  private static String compact(Object value) {
    return Json.text(value).replaceAll("\\s", "").replace('"', '\'');
  }

  @Test
  void aRecordIsWrittenInSnakeCaseAndReadBack() {
    VersionId id = new VersionId("019a3c4e-7b21-7f3a-9c55-2f0d8e1a4b6c");
    Doc doc = new Doc(Optional.of(id), List.of(new Item("a", 2)), true);
    assertThat(compact(doc))
        .isEqualTo("{'picked_from':'" + id + "','items':[{'name':'a','row_count':2}],'done':true}");
    assertThat(Json.parse(Json.bytes(doc), "f").as(Doc.class)).isEqualTo(doc);
    assertThat(compact(new Nullables(null, Optional.empty()))).isEqualTo("{'present':null}");
  }

  @Test
  void unknownMembersKeepTheirPlaceAndDigits() {
    assertThat(
            compact(
                parse("{'name':1,'x':[null,1.50,99999999999999999999]}").with(new Item("a", 2))))
        .isEqualTo("{'name':'a','x':[null,1.50,99999999999999999999],'row_count':2}");
  }

  @Test
  void aValueWithNoJsonFormIsRefused() {
    assertThatThrownBy(() -> Json.text(List.of(Path.of("a")))).hasMessageContaining("no JSON form");
  }

  @Test
  void anErrorNamesTheFileAndTheMember() {
    Map.of(
            "{'items':[{'name':'a'}]}", "\"row_count\" is missing",
            "{'items':[{'name':'a','row_count':1.5}]}", "\"row_count\" is not a whole number",
            "{'items':[{'name':null}]}", "\"name\" is not text",
            "{'items':{}}", "\"items\" is not an array",
            "{'done':1}", "\"done\" is not true or false",
            "{'picked_from':'v1'}", "\"picked_from\" does not hold a version id")
        .forEach(
            (text, problem) ->
                assertThatThrownBy(() -> parse(text).as(Doc.class))
                    .isInstanceOf(Malformed.class)
                    .hasMessage("f.json cannot be read: " + problem));
  }

  @Test
  void aLenientReadSkipsWhatDoesNotFit() {
    assertThat(
            parse("{'picked_from':1,'items':[1,{},{'name':'a','row_count':'x'}],'done':'y'}")
                .asLenient(Doc.class))
        .isEqualTo(new Doc(Optional.empty(), List.of(new Item("a", 0)), false));
  }
}
