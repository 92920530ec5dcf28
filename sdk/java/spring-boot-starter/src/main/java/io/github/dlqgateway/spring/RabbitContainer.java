package io.github.dlqgateway.spring;

import io.github.dlqgateway.Processor;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.rabbit.batch.BatchingStrategy;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareBatchMessageListener;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationContext;

/** The container of a {@code @RabbitListener}. */
record RabbitContainer(AbstractMessageListenerContainer container) implements Listener {
    static Stream<Listener> findAll(ApplicationContext context) {
        // The interface of containers moved between versions of Spring AMQP, so the compiled code must not name it.
        return context.getBeanProvider(RabbitListenerEndpointRegistry.class).stream()
                .<Object>flatMap(registry -> registry.getListenerContainers().stream())
                .filter(AbstractMessageListenerContainer.class::isInstance)
                .map(found -> new RabbitContainer((AbstractMessageListenerContainer) found));
    }

    @Override
    public String id() {
        return container.getListenerId();
    }

    @Override
    public List<String> sources() {
        return List.of(container.getQueueNames());
    }

    /** All listeners of a queue share its messages. */
    @Override
    public String group() {
        return "";
    }

    @Override
    public boolean isRunning() {
        return container.isActive();
    }

    @Override
    public String obstacle() {
        if (container.isConsumerBatchEnabled() || container.getMessageListener() instanceof ChannelAwareBatchMessageListener) {
            return "takes batches";
        }
        if (container.getMessageListener().isAsyncReplies()) {
            return "is asynchronous";
        }
        if (container.isChannelTransacted()) {
            return "runs in its container's transaction, which would commit the work of a failed call";
        }
        if (container.getAcknowledgeMode().isAutoAck()) {
            return "has the acknowledge mode NONE, in which the broker forgets a message before it is handled";
        }
        return null;
    }

    @Override
    @SuppressWarnings("unchecked")
    public void attach(Function<String, Processor> processorOf) {
        // The getters of these settings are not public.
        DirectFieldAccessor fields = new DirectFieldAccessor(container);
        var converter = new KeepingConverter((MessagePropertiesConverter) fields.getPropertyValue("messagePropertiesConverter"));
        var unpackers = (Collection<MessagePostProcessor>) fields.getPropertyValue("afterReceivePostProcessors");
        var batching = (BatchingStrategy) fields.getPropertyValue("batchingStrategy");
        boolean splitsBatches = Boolean.TRUE.equals(fields.getPropertyValue("deBatchingEnabled"));
        Advice adapter = new RabbitAdapter(processorOf, converter, container.getAcknowledgeMode().isManual(),
                unpackers == null ? List.of() : List.copyOf(unpackers), splitsBatches ? batching : null);

        // The adapter unpacks the message itself, since the gateway must get it as the broker had it.
        container.setMessagePropertiesConverter(converter);
        container.setAfterReceivePostProcessors();
        container.setDeBatchingEnabled(false);
        // It comes first, so that the other advice, such as a transaction, sees each failure.
        Stream<Advice> others = Stream.of((Advice[]) fields.getPropertyValue("adviceChain")).filter(advice -> !isRetry(advice));
        container.setAdviceChain(Stream.concat(Stream.of(adapter), others).toArray(Advice[]::new));
        // The container has not started. This only makes it read its advice again when it does.
        container.shutdown();
    }

    /** The route's policy replaces Spring's retries, whose recoverer could hide a failure from the gateway. */
    private static boolean isRetry(Advice advice) {
        return advice.getClass().getSimpleName().endsWith("RetryOperationsInterceptor");
    }
}
