package io.github.dlqgateway.spring;

import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code dlq}.
 *
 * @param enabled false leaves every listener as it is
 * @param address the host and port of the gateway's gRPC API
 * @param token a bearer token
 * @param tls turns TLS on, with the system's roots
 * @param sslBundle turns TLS on, with the certificates of this SSL bundle
 * @param routes for each route, the listener id, topic or queue that it is for. Commas separate several
 */
@ConfigurationProperties("dlq")
public record DlqProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("127.0.0.1:8081") String address,
        String token,
        boolean tls,
        String sslBundle,
        @DefaultValue Map<String, String> routes) {
    /** Leaves the token out. */
    @Override
    public String toString() {
        return "DlqProperties[address=" + address + ", routes=" + routes + "]";
    }
}
