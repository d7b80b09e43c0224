package dev.fdl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.cli.CommandListing;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A script that was written for a release keeps working. */
class ReleasedCommandsTest {
  @ParameterizedTest
  @ValueSource(strings = "0.1.0")
  void keepsEveryCommandAndFlag(String release) throws IOException {
    Listing released = Listing.read(getClass(), release + "-commands.txt");
    assertThat(released.subjects()).contains("fdl commit");
    assertThat(released.brokenBy(CommandListing.current())).isEmpty();
  }
}
