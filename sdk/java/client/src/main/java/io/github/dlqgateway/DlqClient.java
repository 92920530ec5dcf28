package io.github.dlqgateway;

import io.github.dlqgateway.v1.LetterProto.Group;
import io.github.dlqgateway.v1.LetterProto.Letter;
import io.github.dlqgateway.v1.LetterServiceGrpc;
import io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest;
import io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse;
import io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest;
import io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse;
import io.github.dlqgateway.v1.MessageServiceGrpc;
import io.github.dlqgateway.v1.PlatformServiceGrpc;
import io.github.dlqgateway.v1.PlatformServiceProto.AuditEntry;
import io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest;
import io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse;
import io.github.dlqgateway.v1.ReplayServiceGrpc;
import io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest;
import io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse;
import io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest;
import io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse;
import io.github.dlqgateway.v1.ReplayServiceProto.Replay;
import io.github.dlqgateway.v1.ReplayServiceProto.ReplayItem;
import io.github.dlqgateway.v1.RouteServiceGrpc;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Calls one gateway over gRPC, and is safe for concurrent use.
 *
 * <p>A call on a stub is not retried and has no deadline unless you give one. It fails with gRPC's
 * {@code StatusRuntimeException}, which {@link GatewayException#of} reads.
 */
public final class DlqClient implements AutoCloseable {
    private static final int MAX_RESPONSE_BYTES = 1 << 30;
    private static final int MAX_METADATA_BYTES = 256 << 10;
    private static final Metadata.Key<String> AUTHORIZATION = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    private final ManagedChannel connection;
    private final Channel channel;

    private DlqClient(Builder builder) {
        ManagedChannelBuilder<?> options = Grpc.newChannelBuilder(builder.address, builder.credentials)
                .maxInboundMessageSize(MAX_RESPONSE_BYTES)
                .maxInboundMetadataSize(MAX_METADATA_BYTES)
                .keepAliveTime(30, TimeUnit.SECONDS);
        builder.customizer.accept(options);
        connection = options.build();
        channel = ClientInterceptors.intercept(connection, bearer(builder.token));
    }

    /** Starts a client of the gRPC API at host:port. It connects at the first call. */
    public static Builder builder(String address) {
        return new Builder(address);
    }

    private static ClientInterceptor bearer(Supplier<String> token) {
        return new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                String current = Objects.requireNonNullElse(token.get(), "").strip();
                Metadata headers = new Metadata();
                if (!current.isEmpty()) {
                    headers.put(AUTHORIZATION, "Bearer " + current);
                }
                return MetadataUtils.newAttachHeadersInterceptor(headers).interceptCall(method, options, next);
            }
        };
    }

    /** Returns the channel, with the token, for the generated asynchronous stubs. */
    public Channel channel() {
        return channel;
    }

    public MessageServiceGrpc.MessageServiceBlockingStub messages() {
        return MessageServiceGrpc.newBlockingStub(channel);
    }

    public LetterServiceGrpc.LetterServiceBlockingStub letters() {
        return LetterServiceGrpc.newBlockingStub(channel);
    }

    public ReplayServiceGrpc.ReplayServiceBlockingStub replays() {
        return ReplayServiceGrpc.newBlockingStub(channel);
    }

    public RouteServiceGrpc.RouteServiceBlockingStub routes() {
        return RouteServiceGrpc.newBlockingStub(channel);
    }

    public PlatformServiceGrpc.PlatformServiceBlockingStub platform() {
        return PlatformServiceGrpc.newBlockingStub(channel);
    }

    /** Returns every page of a list. Each page is fetched when the loop reaches it. */
    public Iterable<Letter> allLetters(ListLettersRequest request) {
        return Pages.of(request, letters()::listLetters, ListLettersResponse::getLettersList);
    }

    public Iterable<Group> allGroups(ListGroupsRequest request) {
        return Pages.of(request, letters()::listGroups, ListGroupsResponse::getGroupsList);
    }

    public Iterable<Replay> allReplays(ListReplaysRequest request) {
        return Pages.of(request, replays()::listReplays, ListReplaysResponse::getReplaysList);
    }

    public Iterable<ReplayItem> allReplayItems(ListReplayItemsRequest request) {
        return Pages.of(request, replays()::listReplayItems, ListReplayItemsResponse::getItemsList);
    }

    public Iterable<AuditEntry> allAuditEntries(ListAuditEntriesRequest request) {
        return Pages.of(request, platform()::listAuditEntries, ListAuditEntriesResponse::getEntriesList);
    }

    /** Left alone, gRPC waits up to two minutes before it connects again. */
    void reconnectNow() {
        connection.resetConnectBackoff();
    }

    boolean isClosed() {
        return connection.isShutdown();
    }

    /** Ends the connection and the calls under way. Stop consumers first. */
    @Override
    public void close() {
        connection.shutdownNow();
    }

    /** The options of a client. The defaults suit a bare {@code dlq serve}. */
    public static final class Builder {
        private final String address;
        private Supplier<String> token = () -> null;
        private ChannelCredentials credentials = InsecureChannelCredentials.create();
        private Consumer<ManagedChannelBuilder<?>> customizer = options -> { };

        private Builder(String address) {
            this.address = Objects.requireNonNull(address, "address");
        }

        /** Sends a bearer token with every call. Null sends none. */
        public Builder token(String token) {
            return tokenFrom(() -> token);
        }

        /** Asks for the bearer token before every call. */
        public Builder tokenFrom(Supplier<String> token) {
            this.token = Objects.requireNonNull(token, "token");
            return this;
        }

        /** Turns TLS on. {@code TlsChannelCredentials.create()} trusts the system's roots. */
        public Builder tls(ChannelCredentials credentials) {
            this.credentials = Objects.requireNonNull(credentials, "credentials");
            return this;
        }

        /** Changes the channel after the SDK has set it up, for example to add an interceptor. */
        public Builder channel(Consumer<ManagedChannelBuilder<?>> customizer) {
            this.customizer = Objects.requireNonNull(customizer, "customizer");
            return this;
        }

        public DlqClient build() {
            return new DlqClient(this);
        }
    }
}
