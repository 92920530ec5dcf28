package io.github.dlqgateway.spring;

import com.rabbitmq.client.Channel;
import io.github.dlqgateway.Processor;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.rabbit.batch.BatchingStrategy;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Stands between a container and its listener. The message is acknowledged when this returns.
 *
 * @param unpackers the container's post-processors, such as one that decompresses
 * @param batching splits a producer's batch, or is null. The batch stays one message for the gateway
 */
record RabbitAdapter(
        Function<String, Processor> processorOf, KeepingConverter converter, boolean manual,
        List<MessagePostProcessor> unpackers, BatchingStrategy batching) implements MethodInterceptor {
    @Override
    public Object invoke(MethodInvocation invocation) throws IOException {
        Channel channel = (Channel) invocation.getArguments()[0];
        Message received = (Message) invocation.getArguments()[1];
        long tag = received.getMessageProperties().getDeliveryTag();
        // Unpacking changes the message's properties, so it is done once for all attempts.
        FutureTask<List<Message>> parts = new FutureTask<>(() -> unpack(received));
        try {
            processorOf.apply(received.getMessageProperties().getConsumerQueue()).process(converter.original(received), () -> {
                for (Message part : await(parts)) {
                    call((ProxyMethodInvocation) invocation, channel, part);
                }
            });
        } catch (InterruptedException | RuntimeException e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            if (manual) {
                channel.basicNack(tag, false, true);
            }
            throw new ImmediateRequeueAmqpException("the gateway gave no word on the message, so it stays in its queue", e);
        }
        if (manual) {
            channel.basicAck(tag, false);
        }
        return null;
    }

    private List<Message> unpack(Message received) {
        Message message = received;
        for (MessagePostProcessor unpacker : unpackers) {
            message = unpacker.postProcessMessage(message);
            if (message == null) {
                return List.of();
            }
        }
        if (batching == null || !batching.canDebatch(message.getMessageProperties())) {
            return List.of(message);
        }
        List<Message> parts = new ArrayList<>();
        batching.deBatch(message, parts::add);
        return parts;
    }

    private static List<Message> await(FutureTask<List<Message>> parts) throws InterruptedException {
        parts.run();
        try {
            return parts.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof ImmediateAcknowledgeAmqpException) {
                return List.of();
            }
            throw new MessageConversionException("cannot unpack the message", e.getCause());
        }
    }

    private void call(ProxyMethodInvocation invocation, Channel channel, Message message) throws Throwable {
        ManualAnswer answer = new ManualAnswer();
        try {
            SpringFailures.runUnwrapped(invocation.invocableClone(manual ? answering(channel, answer) : channel, message)::proceed);
        } catch (ImmediateAcknowledgeAmqpException e) {
            // This is how a Spring listener says that it is done with a message.
            return;
        }
        if (manual) {
            answer.requireAcknowledged();
        }
    }

    /** Returns a channel that keeps the listener's acknowledgement from the broker. */
    private static Channel answering(Channel channel, ManualAnswer answer) {
        return (Channel) Proxy.newProxyInstance(Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, args) -> {
            String name = method.getName();
            if (name.equals("basicAck")) {
                answer.acknowledge();
            } else if (!name.equals("basicNack") && !name.equals("basicReject")) {
                try {
                    return method.invoke(channel, args);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            } else if ((Boolean) args[args.length - 1]) {
                // The last argument of both is "requeue".
                answer.askForRetry();
            } else {
                answer.reject();
            }
            return null;
        });
    }
}
