package dev.fdl.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.fdl.Repo;
import dev.fdl.StaleBaseException;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Holds the layers of docs/architecture.md. Spark is not on this class path, so its source is read.
 */
class ArchitectureTest {
  private static final List<String> MODULES =
      List.of(
          "fdl-core", "fdl-stores", "fdl-vgi", "fdl-iceberg", "fdl-serve", "fdl-cli", "packaging");

  /** Core's parts from the top. A part may use those in its own row and below. */
  private static final List<Set<String>> LAYERS =
      List.of(
          Set.of("facade"),
          Set.of("sheets"),
          Set.of("ops", "retention", "verify", "transfer", "repair", "review"),
          Set.of("merge"),
          Set.of("publish"),
          Set.of("checks"),
          Set.of("work", "rows"),
          Set.of("reading"),
          Set.of("history"),
          Set.of("storage"),
          Set.of("ducklake"),
          Set.of("engine"),
          Set.of("format"),
          Set.of("lake", "common", "store", "values"));

  /** Public classes that stand above the others in their package, and so count on their own. */
  private static final Set<String> FACADES =
      Set.of("dev.fdl.Repo", "dev.fdl.Transaction", "dev.fdl.AdoptOptions", "dev.fdl.Hosting");

  private static final Map<String, String> MODULE_OF = new HashMap<>();
  private static JavaClasses classes;

  @BeforeAll
  static void importMainClasses() throws IOException {
    for (String module : MODULES) {
      Path root = sourceRoot(module);
      for (Path file : sources(module)) {
        MODULE_OF.put(
            root.relativize(file).toString().replace(".java", "").replace(File.separatorChar, '.'),
            module);
      }
    }
    classes =
        new ClassFileImporter()
            .importPackages("dev.fdl")
            .that(describe("are not tests", type -> module(type) != null));
    assertThat(classes.stream().map(ArchitectureTest::module).distinct())
        .containsExactlyInAnyOrderElementsOf(MODULES);
  }

  @Test
  void noModuleUsesTheInternalsOfAnother() {
    assertNoDependency(
        (from, to) -> to.getName().contains(".internal.") && !module(from).equals(module(to)));
  }

  @Test
  void sparkUsesOnlyItsOwnInternals() throws IOException {
    assertThat(sources("fdl-spark"))
        .isNotEmpty()
        .allSatisfy(
            file ->
                assertThat(file)
                    .content(UTF_8)
                    .doesNotContainPattern("dev\\.fdl\\.(?!spark\\.)(\\w+\\.)?internal"));
  }

  @Test
  void coreDependsOnlyDownwards() {
    assertNoDependency((from, to) -> module(from).equals("fdl-core") && layer(to) < layer(from));
  }

  @Test
  void noPackagesFormACycle() {
    slices().assignedFrom(new Packages()).should().beFreeOfCycles().check(classes);
  }

  @Test
  void onlyNewVersionMakesVersionRecords() {
    // A repair makes no version, but writes a lost record of one again.
    noClasses()
        .that()
        .doNotBelongToAnyOf(NewVersion.class, Draft.class)
        .and()
        .doNotHaveSimpleName("RecordRepair")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Draft.class)
        .check(classes);
  }

  @Test
  void onlyTheCommitLoopPublishesNewVersions() {
    // The other methods make a ref name a version that the store already has.
    assertThat(callersOf(Publish.class, "upload")).containsOnly("CommitLoop");
    assertThat(callersOf(Publish.class, "name", "reset", "copied"))
        .containsOnly("RefChanges", "Transfer", "Push", "Adopt");
    assertThat(callersOf(NewVersion.class, "build")).containsOnly("Stage");
  }

  @Test
  void onlyTheCommitLoopTriesAgainAfterALostRace() {
    assertThat(
            classes.stream()
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(
                    code ->
                        code.getTryCatchBlocks().stream()
                            .flatMap(block -> block.getCaughtThrowables().stream())
                            .anyMatch(caught -> caught.isEquivalentTo(StaleBaseException.class)))
                .map(code -> code.getOwner().getSimpleName())
                .filter(name -> !name.endsWith("Command")))
        // A run only gives the refusal another hint.
        .containsOnly("CommitLoop", "Run");
  }

  private static Stream<String> callersOf(Class<?> owner, String... methods) {
    return classes.get(owner).getMethods().stream()
        .filter(method -> List.of(methods).contains(method.getName()))
        .flatMap(method -> method.getAccessesToSelf().stream())
        .map(call -> call.getOriginOwner())
        .filter(caller -> module(caller) != null)
        .map(JavaClass::getSimpleName);
  }

  @Test
  void onlyOnePartNamesDuckLakesTables() throws IOException {
    Set<String> functions;
    try (Duck duck = new Duck()) {
      functions =
          duck.rows("SELECT function_name FROM duckdb_functions()").stream()
              .map(row -> row.get(0))
              .collect(toSet());
    }
    Path home = sourceRoot("fdl-core").resolve("dev/fdl/internal/ducklake");
    Pattern name = Pattern.compile("\\bducklake_\\w*");
    List<String> inside = new ArrayList<>();
    List<String> outside = new ArrayList<>();
    for (String module : Stream.concat(MODULES.stream(), Stream.of("fdl-spark")).toList()) {
      for (Path file : sources(module)) {
        name.matcher(Files.readString(file))
            .results()
            .map(MatchResult::group)
            .filter(found -> !functions.contains(found))
            .distinct()
            .forEach(
                found ->
                    (file.startsWith(home) ? inside : outside)
                        .add(file.getFileName() + ": " + found));
      }
    }
    assertThat(inside).isNotEmpty();
    assertThat(outside).isEmpty();
  }

  private static void assertNoDependency(BiPredicate<JavaClass, JavaClass> forbidden) {
    assertThat(
            classes.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> module(target(use)) != null)
                .filter(use -> forbidden.test(use.getOriginClass(), target(use)))
                .map(use -> outermost(use.getOriginClass()) + " uses " + outermost(target(use)))
                .distinct()
                .sorted())
        .isEmpty();
  }

  private static JavaClass target(Dependency use) {
    return use.getTargetClass().getBaseComponentType();
  }

  private static int layer(JavaClass type) {
    String part = part(type);
    return IntStream.range(0, LAYERS.size())
        .filter(row -> LAYERS.get(row).contains(part))
        .findFirst()
        .orElseThrow(() -> new AssertionError("Give the package of " + type + " a layer"));
  }

  private static String part(JavaClass type) {
    if (type.getPackageName().equals("dev.fdl")) {
      return outermost(type).equals(Repo.class.getName()) ? "facade" : "values";
    }
    return type.getPackageName().replaceFirst("dev\\.fdl\\.(?:internal\\.)?(\\w+).*", "$1");
  }

  /** Null for a class that is not in the main source. */
  private static String module(JavaClass type) {
    return MODULE_OF.get(outermost(type));
  }

  private static String outermost(JavaClass type) {
    return type.getName().replaceFirst("\\$.*", "");
  }

  private static Path sourceRoot(String module) {
    return Project.root().resolve(module).resolve("src/main/java");
  }

  private static List<Path> sources(String module) throws IOException {
    try (Stream<Path> files = Files.walk(sourceRoot(module))) {
      return files.filter(file -> file.toString().endsWith(".java")).toList();
    }
  }

  private static final class Packages implements SliceAssignment {
    @Override
    public SliceIdentifier getIdentifierOf(JavaClass type) {
      if (module(type) == null) {
        return SliceIdentifier.ignore();
      }
      return SliceIdentifier.of(
          FACADES.contains(outermost(type)) ? outermost(type) : type.getPackageName());
    }

    @Override
    public String getDescription() {
      return "packages";
    }
  }
}
