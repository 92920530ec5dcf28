package shop;

import com.google.protobuf.ByteString;
import io.github.dlqgateway.DlqClient;
import io.github.dlqgateway.DlqConsumer;
import io.github.dlqgateway.GatewayException;
import io.github.dlqgateway.v1.LetterProto.Letter;
import io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest;
import io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest;
import io.github.dlqgateway.v1.MessageProto.Message;
import io.github.dlqgateway.v1.MessageServiceProto.PublishRequest;
import io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest;
import io.grpc.ChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReference;

/** Uses the API over mutual TLS, and prints what it sees. Its arguments are the address, then the files of the CA, certificate and key. */
public final class Calling {
    private static final String ROUTE = "default";
    private static final int WORKERS = 4;

    private Calling() {
    }

    public static void main(String[] args) throws IOException {
        ChannelCredentials tls = TlsChannelCredentials.newBuilder()
                .trustManager(new File(args[1])).keyManager(new File(args[2]), new File(args[3])).build();
        try (DlqClient client = DlqClient.builder(args[0]).tls(tls).build()) {
            try {
                client.allLetters(ListLettersRequest.newBuilder().setRoute(ROUTE).setPageSize(-1).build()).iterator().hasNext();
            } catch (GatewayException e) {
                Steered.say(e.code() + " " + e.isTransient() + " " + e.violations().get(0).getField());
            }
            failAllAtOnce(client);
            for (Letter letter : client.allLetters(ListLettersRequest.newBuilder().setRoute(ROUTE).setPageSize(3).build())) {
                String message = letter.getError().getMessage();
                Steered.say(letter.getError().getType() + " " + message.substring(0, Math.min(message.length(), 12)));
            }

            Message large = Message.newBuilder().setData(ByteString.copyFrom(new byte[16 << 20])).build();
            String id = client.messages().reportFailure(ReportFailureRequest.newBuilder().setRoute(ROUTE).setMessage(large).build())
                    .getVerdict().getLetterId();
            Letter stored = client.letters().getLetter(GetLetterRequest.newBuilder().setId(id).build()).getLetter();
            Steered.say("bytes " + io.github.dlqgateway.Messages.body(stored.getMessage()).length);
        }
    }

    /** Each worker waits for all the others, then throws something that is hard to report. */
    private static void failAllAtOnce(DlqClient client) {
        PublishRequest.Builder publish = PublishRequest.newBuilder().setRoute(ROUTE);
        for (int i = 0; i < WORKERS; i++) {
            publish.addMessages(Message.newBuilder().setText(Integer.toString(i)));
        }
        client.messages().publish(publish.build()).getVerdictsList().forEach(GatewayException::check);
        AtomicReference<DlqConsumer> consumer = new AtomicReference<>();
        CyclicBarrier together = new CyclicBarrier(WORKERS, () -> consumer.get().close());
        consumer.set(DlqConsumer.builder(client, ROUTE, delivery -> {
            together.await();
            fail(delivery.text());
        }).concurrency(WORKERS).build());
        consumer.get().run();
    }

    private static void fail(String how) throws IOException {
        switch (how) {
            case "0" -> throw new StackOverflowError();
            case "1" -> throw new CompletionException(new IOException("half \ud83d " + "x".repeat(1 << 20)));
            case "2" -> {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("interrupted");
            }
            default -> {
                RuntimeException inner = new RuntimeException("b");
                RuntimeException outer = new RuntimeException("a", inner);
                inner.initCause(outer);
                throw outer;
            }
        }
    }
}
