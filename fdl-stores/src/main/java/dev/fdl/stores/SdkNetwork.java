package dev.fdl.stores;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Map;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpService;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.utils.AttributeMap;

/** Makes the AWS SDK's HTTP clients, on a {@link Network}. */
final class SdkNetwork {
  private SdkNetwork() {}

  static SdkHttpClient client(Network network, Duration toConnect, Duration toRead) {
    return UrlConnectionHttpClient.create(
        uri -> {
          try {
            HttpURLConnection request = network.open(uri.toURL());
            request.setConnectTimeout((int) toConnect.toMillis());
            request.setReadTimeout((int) toRead.toMillis());
            return request;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /**
   * For the clients that the SDK makes for itself, to assume a role or renew a login. It can only
   * be chosen for a whole process, by a system property, so the command does and the library does
   * not.
   */
  public static final class Service implements SdkHttpService, SdkHttpClient.Builder<Service> {
    @Override
    public Service createHttpClientBuilder() {
      return this;
    }

    @Override
    public SdkHttpClient buildWithDefaults(AttributeMap defaults) {
      Variables own = new Variables(Map.of());
      Duration stall = S3Limits.DEFAULT.stall();
      return new Buffering(
          client(
              new Network(own, own.first("AWS_CA_BUNDLE")),
              stall.dividedBy(2),
              stall.multipliedBy(3)));
    }
  }

  /**
   * Has the JDK buffer each request. If it streams one, it drops the body of a 401 reply, which is
   * what says that a login has expired.
   */
  private record Buffering(SdkHttpClient client) implements SdkHttpClient {
    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
      return client.prepareRequest(
          HttpExecuteRequest.builder()
              .request(request.httpRequest().toBuilder().removeHeader("Content-Length").build())
              .contentStreamProvider(request.contentStreamProvider().orElse(null))
              .build());
    }

    @Override
    public void close() {
      client.close();
    }
  }
}
