package dev.fdl.stores;

import com.github.dockerjava.api.model.PortBinding;
import java.net.URI;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** Kept apart, so that Testcontainers is loaded only where Docker runs. */
final class MinioContainer {
  private static final String IMAGE = "minio/minio:RELEASE.2025-01-20T14-49-07Z";
  private static final int PORT = 9000;

  private MinioContainer() {}

  /** Testcontainers removes the container when the JVM ends. */
  static URI start() {
    GenericContainer<?> container = new GenericContainer<>(IMAGE);
    container
        .withEnv(MinioServer.SETTINGS)
        .withCommand("server", "/data")
        .withExposedPorts(PORT)
        .withCreateContainerCmdModifier(
            create ->
                create.getHostConfig().withPortBindings(PortBinding.parse("127.0.0.1::" + PORT)))
        .waitingFor(Wait.forHttp("/minio/health/cluster"))
        .start();
    return URI.create("http://127.0.0.1:" + container.getMappedPort(PORT));
  }
}
