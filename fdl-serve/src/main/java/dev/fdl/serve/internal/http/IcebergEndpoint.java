package dev.fdl.serve.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.iceberg.IcebergCatalog;
import dev.fdl.serve.internal.pages.Address;
import dev.fdl.store.ByteRange;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Answers Iceberg's readers: the catalog's requests, and those for the files that it made. */
record IcebergEndpoint(IcebergCatalog catalog, Gate gate, Reply reply) {
  void answer(String path, String query, Address address) throws IOException {
    if (IcebergCatalog.answers(path)) {
      IcebergCatalog.Answer answer = catalog.get(path, query, address.base(), gate.fileToken());
      reply.whole(answer.status(), "application/json", answer.json().getBytes(UTF_8));
      return;
    }
    Optional<Path> file = catalog.file(path);
    if (file.isEmpty()) {
      reply.notFound();
      return;
    }
    reply.send(
        new Download(
            "application/octet-stream",
            Files.size(file.get()),
            '"' + file.get().getFileName().toString() + '"',
            true,
            (offset, length) ->
                Optional.of(
                    new ByteRange(offset, length)
                        .of(Channels.newInputStream(Files.newByteChannel(file.get()))))));
  }
}
