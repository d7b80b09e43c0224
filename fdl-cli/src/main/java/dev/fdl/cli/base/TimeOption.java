package dev.fdl.cli.base;

import dev.fdl.FdlException;
import dev.fdl.common.text.Times;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import picocli.CommandLine;

/** Reads an option that is a moment, in the local zone unless it says otherwise. */
public final class TimeOption implements CommandLine.ITypeConverter<Instant> {
  @Override
  public Instant convert(String typed) {
    try {
      return Times.instant(typed, Clock.system(ZoneId.systemDefault()));
    } catch (FdlException e) {
      throw new CommandLine.TypeConversionException(e.getMessage() + ". " + e.hint());
    }
  }
}
