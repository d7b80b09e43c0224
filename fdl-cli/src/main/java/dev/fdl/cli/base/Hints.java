package dev.fdl.cli.base;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.PinException;
import dev.fdl.common.text.Text;
import dev.fdl.common.text.WebAddress;
import java.util.List;
import java.util.Optional;

/** Writes parts of the commands that hints suggest. */
public final class Hints {
  private Hints() {}

  /** Quotes a word for a POSIX shell, if it needs that. */
  public static String word(Object value) {
    return Text.shellWord(value.toString());
  }

  /** A space, the option and its value, or nothing if there is no value. */
  public static String option(String name, Optional<?> value) {
    return value.map(given -> " " + name + " " + word(given)).orElse("");
  }

  /** A version that differs from a pin is no fault that a repair could find. */
  static boolean isRepairable(FdlException failure) {
    return failure instanceof DamageException && !(failure instanceof PinException);
  }

  /** The command that mends a repository. One on a web server cannot be written, so it has none. */
  static List<String> repair(String location) {
    return WebAddress.isWeb(location) ? List.of() : List.of("fdl repair " + word(location));
  }
}
