package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.files.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** This JVM's one MinIO: in a container where Docker runs, else {@code minio} from the PATH. */
record MinioServer(URI endpoint, S3Client client) {
  static final String USER = "fdl-test-user";
  static final String PASSWORD = "fdl-test-password";

  /** A bucket also answers as a name below this one. No such name leaves the machine. */
  static final String DOMAIN = "s3.localhost";

  static final Map<String, String> SETTINGS =
      Map.of(
          "MINIO_ROOT_USER",
          USER,
          "MINIO_ROOT_PASSWORD",
          PASSWORD,
          "MINIO_UPDATE",
          "off",
          "MINIO_BROWSER",
          "off",
          "MINIO_DOMAIN",
          DOMAIN);

  private static final FutureTask<MinioServer> SHARED = new FutureTask<>(MinioServer::start);

  static MinioServer shared() {
    SHARED.run();
    try {
      return SHARED.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }

  private static MinioServer start() throws IOException, InterruptedException {
    String docker = "no Docker engine was found";
    if (hasDockerSocket()) {
      try {
        return at(MinioContainer.start());
      } catch (RuntimeException | NoClassDefFoundError e) {
        docker = "Testcontainers could not start it (" + e + ")";
        System.err.println("Trying minio from the PATH: " + docker);
      }
    }
    for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
      Path program = Path.of(folder, File.separatorChar == '/' ? "minio" : "minio.exe");
      if (Files.isRegularFile(program) && Files.isExecutable(program)) {
        return run(program.toAbsolutePath());
      }
    }
    throw new IOException(
        "The S3 tests need MinIO, but "
            + docker
            + " and there is no minio on the PATH. Run scripts/test, which installs one.");
  }

  /** Looks only at files: Testcontainers' own search is slow where there is no engine. */
  private static boolean hasDockerSocket() {
    String host = System.getenv().getOrDefault("DOCKER_HOST", "");
    if (!host.isEmpty()) {
      // A remote engine would not put the server on loopback.
      return host.startsWith("npipe:")
          || (host.startsWith("unix://") && new File(host.substring("unix://".length())).exists());
    }
    String home = System.getProperty("user.home");
    return Stream.of(
            "/var/run/docker.sock",
            home + "/.docker/run/docker.sock",
            home + "/.docker/desktop/docker.sock",
            System.getenv("XDG_RUNTIME_DIR") + "/docker.sock")
        .anyMatch(socket -> new File(socket).canWrite());
  }

  private static MinioServer run(Path program) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("fdl-minio");
    Path log = folder.resolve("log");
    String address = "127.0.0.1:" + freePort();
    ProcessBuilder builder =
        new ProcessBuilder(
                program.toString(), "server", "data", "--address", address, "--certs-dir", "certs")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
    builder.environment().putAll(SETTINGS);
    Process process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process, folder)));

    MinioServer server = at(URI.create("http://" + address));
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (true) {
      try {
        server.client().listBuckets();
        return server;
      } catch (SdkException notYet) {
        if (process.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
          throw new IOException(program + " did not start:\n" + Files.readString(log), notYet);
        }
      }
    }
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static void stop(Process process, Path folder) {
    try {
      process.destroyForcibly().waitFor();
      LocalFiles.deleteTree(folder);
    } catch (IOException | InterruptedException e) {
      System.err.println("Could not remove " + folder + ": " + e);
    }
  }

  private static MinioServer at(URI endpoint) {
    return new MinioServer(
        endpoint,
        S3Client.builder()
            .endpointOverride(endpoint)
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(() -> AwsBasicCredentials.create(USER, PASSWORD))
            .build());
  }
}
