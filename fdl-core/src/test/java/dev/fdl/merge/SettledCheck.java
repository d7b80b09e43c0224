package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.merge.Model.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What must hold of a table for which a side was chosen, however much fdl counted as the conflict:
 * each row is there once or not at all, as in the model's merge or on the chosen side, and each of
 * its cells is from one of the two. So no row is lost or doubled, and no edit is in another row.
 */
final class SettledCheck {
  private final List<Model> outcomes;
  private final List<Model> sides;
  private final List<Field> fields;

  /** {@code steps} has one merge, or one for each commit of a rebase. */
  SettledCheck(List<ModelMerge> steps) {
    this.outcomes =
        steps.stream()
            .flatMap(step -> Stream.of(step.combined, step.winning()))
            .distinct()
            .toList();
    this.sides = steps.stream().flatMap(step -> Stream.of(step.onto, step.incoming)).toList();
    this.fields =
        sides.stream().flatMap(side -> side.fields().values().stream()).distinct().toList();
  }

  /** {@code found} is empty if there is no table. */
  void check(String name, Optional<List<Map<String, String>>> found) {
    assertThat(outcomes)
        .as("whether %s exists", name)
        .anyMatch(outcome -> outcome.exists() == found.isPresent());
    List<Long> ids =
        outcomes.stream().flatMap(outcome -> outcome.rows().keySet().stream()).distinct().toList();
    assertThat(accountFor(found.orElse(List.of()), ids))
        .as("%s has %s, which is no mix of %s", name, found, outcomes)
        .isTrue();
  }

  /** Whether each row can be given an id of its own, and the other ids may be absent. */
  private boolean accountFor(List<Map<String, String>> rows, List<Long> ids) {
    if (rows.isEmpty()) {
      return ids.stream()
          .noneMatch(id -> outcomes.stream().allMatch(outcome -> outcome.rows().containsKey(id)));
    }
    for (Long id : ids) {
      List<Long> others = new ArrayList<>(ids);
      others.remove(id);
      if (rows.get(0).entrySet().stream()
              .allMatch(cell -> mayHold(id, cell.getKey(), cell.getValue()))
          && accountFor(rows.subList(1, rows.size()), others)) {
        return true;
      }
    }
    return false;
  }

  private boolean mayHold(long id, String column, String value) {
    return outcomes.stream().anyMatch(outcome -> outcome.rows().containsKey(id))
        && fields.stream()
            .filter(field -> field.name().equals(column))
            .flatMap(field -> valuesOf(id, field))
            .anyMatch(value::equals);
  }

  /** A row that was written before its side dropped a column may show its own value again. */
  private Stream<String> valuesOf(long id, Field field) {
    Stream<Model> droppers = sides.stream().filter(side -> !side.fields().containsKey(field.key()));
    return Stream.concat(outcomes.stream(), droppers)
        .filter(state -> state.rows().containsKey(id))
        .flatMap(
            state ->
                state.fields().containsKey(field.key())
                    ? Stream.of(field.of(state.rows().get(id)))
                    : Stream.of(field.of(state.rows().get(id)), field.initial()))
        .map(String::valueOf);
  }
}
