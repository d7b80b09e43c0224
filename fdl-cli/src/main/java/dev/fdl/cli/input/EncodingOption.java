package dev.fdl.cli.input;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.FdlException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Reads a SQL script. A wrong guess at its encoding would publish garbled text, so none is made.
 */
public final class EncodingOption {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The script's encoding, such as windows-1252. The default is UTF-8.")
  @Nullable Charset encoding;

  public String read(Path file) {
    byte[] bytes = TextFile.bytes(file, 64 << 20, "Load data from a CSV or Parquet file.");
    int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    Charset charset =
        encoding != null ? encoding : mark == 0xFEFF || mark == 0xFFFE ? UTF_16 : UTF_8;
    ByteBuffer in = ByteBuffer.wrap(bytes);
    String text;
    try {
      text = charset.newDecoder().decode(in).toString();
    } catch (CharacterCodingException e) {
      throw notIn(charset, new String(bytes, 0, in.position(), charset), e);
    }
    // UTF-16 with no byte order mark is valid UTF-8, with a NUL in every other place.
    if (text.indexOf(0) >= 0) {
      throw notIn(charset, text.substring(0, text.indexOf(0)), null);
    }
    return text.replaceFirst("^\ufeff", "").replace("\r\n", "\n");
  }

  private static FdlException notIn(Charset charset, String before, @Nullable Exception cause) {
    return new FdlException(
        "The script is not %s text: see its line %d"
            .formatted(charset, 1 + before.chars().filter(c -> c == '\n').count()),
        "Save it as UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding UTF-16LE.",
        cause);
  }
}
