# The frameworks that the gateway knows. The `frameworks` section of a
# configuration takes entries in the same form: see docs/frameworks.md.

# For applications that write their own dead letters. It wins over every other entry.
dlq:
  when: &own [dlq-origin, dlq-origin-position, dlq-reason, dlq-error-type, dlq-error-message, dlq-attempts]
  origin: dlq-origin
  partition: {header: dlq-origin-position, match: '^(\d+):\d+$'}
  position: [{header: dlq-origin-position, match: '^\d+:(\d+)$'}, dlq-origin-position]
  error_type: dlq-error-type
  error_message: dlq-error-message
  attempts: dlq-attempts
  reason: dlq-reason
  native_reason: dlq-reason
  remove: *own

# Java

kafka-connect:
  when: [__connect.errors.topic, __connect.errors.stage]
  origin: __connect.errors.topic
  consumer: {header: __connect.errors.connector.name, as: connect-$value}
  partition: __connect.errors.partition
  position: __connect.errors.offset
  error_type: __connect.errors.exception.class.name
  error_message: __connect.errors.exception.message
  stack: __connect.errors.exception.stacktrace
  native_reason: __connect.errors.stage
  reasons:
    - {when: {header: __connect.errors.stage, match: _CONVERTER$}, reason: MALFORMED_PAYLOAD}
  malformed_types: &java-decoding
    - org.apache.kafka.common.errors.SerializationException
    - org.apache.kafka.common.errors.RecordDeserializationException
    - org.springframework.kafka.support.serializer.DeserializationException
    - org.springframework.kafka.support.converter.ConversionException
    - org.springframework.messaging.converter.MessageConversionException
    - org.springframework.amqp.support.converter.MessageConversionException
  always_remove: __connect.errors.*

# The second name of each pair is that of bakdata's error handlers.
kafka-streams:
  when: [__streams.errors.topic, __streams.errors.exception, __streams.errors.exception.class.name]
  origin: __streams.errors.topic
  partition: __streams.errors.partition
  position: __streams.errors.offset
  error_type: [__streams.errors.exception, __streams.errors.exception.class.name]
  error_message: [__streams.errors.message, __streams.errors.exception.message]
  stack: [__streams.errors.stacktrace, __streams.errors.exception.stack_trace]
  native_reason: __streams.errors.description
  malformed_types: *java-decoding
  # A punctuator has no source record. Streams also writes an empty dead letter
  # when it no longer holds the source record's bytes.
  not_a_message: {header: __streams.errors.offset, match: ^-1$}
  empty_is_not_a_message: true
  always_remove: __streams.errors.*

spring-kafka:
  when: [kafka_dlt-original-topic, kafka_dlt-exception-fqcn, kafka_dlt-key-exception-fqcn]
  origin: kafka_dlt-original-topic
  consumer: kafka_dlt-original-consumer-group
  partition: {header: kafka_dlt-original-partition, format: int32}
  position: {header: kafka_dlt-original-offset, format: int64}
  error_type: [kafka_dlt-exception-cause-fqcn, kafka_dlt-exception-fqcn, kafka_dlt-key-exception-fqcn]
  error_message: [kafka_dlt-exception-message, kafka_dlt-key-exception-message]
  stack: [kafka_dlt-exception-stacktrace, kafka_dlt-key-exception-stacktrace]
  attempts: &spring-kafka-attempts
    # This is the number of the attempt that would come next. Old versions write one byte.
    - {header: retry_topic-attempts, format: int32, add: -1}
    - {header: retry_topic-attempts, format: int8, add: -1}
    - {header: kafka_deliveryAttempt, format: int32}
  reasons:
    - {when: kafka_dlt-key-exception-fqcn, reason: MALFORMED_PAYLOAD}
  malformed_types: *java-decoding
  always_remove: [kafka_dlt-*, kafka_deliveryAttempt, springDeserializerExceptionKey, springDeserializerExceptionValue]

spring-kafka-retry-topic:
  when: [kafka_original-topic, kafka_exception-fqcn, kafka_key-exception-fqcn]
  origin: kafka_original-topic
  consumer: kafka_dlt-original-consumer-group
  partition: {header: kafka_original-partition, format: int32}
  position: {header: kafka_original-offset, format: int64}
  error_type: [kafka_exception-cause-fqcn, kafka_exception-fqcn, kafka_key-exception-fqcn]
  error_message: [kafka_exception-message, kafka_key-exception-message]
  stack: [kafka_exception-stacktrace, kafka_key-exception-stacktrace]
  attempts: *spring-kafka-attempts
  reasons:
    - {when: kafka_key-exception-fqcn, reason: MALFORMED_PAYLOAD}
  malformed_types: *java-decoding
  always_remove: [kafka_original-*, kafka_exception-*, kafka_key-exception-*, retry_topic-*]

spring-cloud-stream:
  when:
    - {header: x-exception-fqcn, if: x-original-topic}
    - {header: x-exception-message, if: x-original-topic}
    - {header: x-exception-stacktrace, if: x-original-topic}
  origin: x-original-topic
  partition: {header: x-original-partition, format: int32}
  position: {header: x-original-offset, format: int64}
  error_type: &spring-type
    # The outermost exception is Spring's wrapper, so its cause comes first.
    - {header: x-exception-stacktrace, match: '\nCaused by: ([\w$]+(?:\.[\w$]+)+)'}
    - {header: x-exception-stacktrace, match: '^([\w$]+(?:\.[\w$]+)+)(?:[:\r\n]|$)'}
    - x-exception-fqcn
  error_message: x-exception-message
  stack: x-exception-stacktrace
  malformed_types: *java-decoding
  always_remove: [x-original-topic, x-original-partition, x-original-offset, x-original-timestamp, x-original-timestamp-type]

spring-amqp:
  when:
    - {header: x-exception-fqcn, unless: x-original-topic}
    - {header: x-exception-message, unless: x-original-topic}
    - {header: x-exception-stacktrace, unless: x-original-topic}
    - {header: x-original-routingKey, unless: x-original-topic}
  # The queue is not recorded, but the default exchange routes by its name. A replay
  # can come through that exchange too, with a key that is no queue's name.
  origin:
    header: x-original-routingKey
    if: {header: x-original-exchange, match: ^$}
    unless: {header: dlq-origin-exchange, match: .}
  error_type: *spring-type
  error_message: x-exception-message
  stack: x-exception-stacktrace
  # Spring copies this from x-death, where it can count a wait in a delay queue.
  attempts: {header: retry-count, add: 1, unless: x-death}
  malformed_types: *java-decoding
  remove: retry-count
  always_remove: [x-original-exchange, x-original-routingKey, x-exception-fqcn, x-exception-message, x-exception-stacktrace]

# A listener that rejects leaves only this counter, which Spring writes as a number.
spring-amqp-retry-count:
  when: {header: retry-count, format: number}
  attempts: {header: retry-count, add: 1}
  remove: retry-count

# SmallRye Reactive Messaging, which Quarkus uses.
smallrye:
  when: [dead-letter-exception-class-name, delayed-retry-exception-class-name, deserialization-failure-deserializer]
  origin:
    - dead-letter-topic
    # After a retry this names the retry topic, which is by default CHANNEL_retry_DELAY.
    - {header: delayed-retry-topic, match: '^(.+)_retry_\d+$'}
    - delayed-retry-topic
    - deserialization-failure-topic
  partition: [dead-letter-partition, delayed-retry-partition]
  position: dead-letter-offset
  error_type: [dead-letter-exception-class-name, delayed-retry-exception-class-name]
  error_message: [dead-letter-reason, delayed-retry-reason, deserialization-failure-reason]
  attempts: {header: delayed-retry-count, add: 1}
  reasons:
    - {when: deserialization-failure-deserializer, reason: MALFORMED_PAYLOAD}
  malformed_types: *java-decoding
  remove:
    [dead-letter-exception-class-name, dead-letter-cause-class-name, dead-letter-reason, dead-letter-cause,
     dead-letter-topic, dead-letter-partition, dead-letter-offset, delayed-retry-*, deserialization-failure-*]

# .NET

masstransit:
  when: [MT-Reason, MT-Fault-ExceptionType, MT-Fault-InputAddress]
  origin:
    # On Service Bus the queue is the whole path. Elsewhere a virtual host or a scope can come first.
    - {header: MT-Fault-InputAddress, match: '^sb://[^/]*/+([^?]+?)(?:/Subscriptions/[^?]*)?/*(?:\?.*)?$', format: url}
    - {header: MT-Fault-InputAddress, match: '^[^?]*[/:]([^/?]+)/*(?:\?.*)?$', format: url}
    - MT-Fault-InputAddress
  consumer: {header: MT-Fault-InputAddress, match: '^sb://[^?]+?/Subscriptions/([^/?]+)', format: url}
  error_type: MT-Fault-ExceptionType
  error_message: MT-Fault-Message
  stack: MT-Fault-StackTrace
  time: MT-Fault-Timestamp
  # Each count is left out while it is zero. A skipped message was never tried.
  retries: [MT-Fault-RetryCount, MT-Redelivery-Count]
  native_reason: MT-Reason
  reasons:
    - {when: {header: MT-Reason, match: ^dead-letter$}, reason: UNROUTABLE}
    # MassTransit records the innermost exception, which for bad JSON is the parser's.
    # If it names a consumer, the message was decoded and the JSON was something else.
    - reason: MALFORMED_PAYLOAD
      when:
        - {header: MT-Fault-ExceptionType, match: '^(?:System\.Text|Newtonsoft)\.Json\.', unless: MT-Fault-ConsumerType}
        - {header: MT-Fault-StackTrace, match: '^at (?:System\.Text|Newtonsoft)\.Json\.', unless: MT-Fault-ConsumerType}
        # On SQS the message is all there is.
        - {header: MT-Fault-Message, match: 'LineNumber: \d+ \| BytePositionInLine: \d+|, line \d+, position \d+\.$', unless: MT-Fault-ExceptionType}
  malformed_types: System.Runtime.Serialization.SerializationException
  always_remove:
    [MT-Reason, MT-Redelivery-Count, MT-Fault-ExceptionType, MT-Fault-Message, MT-Fault-StackTrace, MT-Fault-Timestamp,
     MT-Fault-InputAddress, MT-Fault-ConsumerType, MT-Fault-MessageType, MT-Fault-RetryCount, MT-Fault-RedeliveryCount,
     MT-Host-MachineName, MT-Host-ProcessName, MT-Host-ProcessId, MT-Host-Assembly, MT-Host-AssemblyVersion,
     MT-Host-MassTransitVersion, MT-Host-FrameworkVersion, MT-Host-OperatingSystemVersion]

nservicebus:
  when: [NServiceBus.FailedQ, NServiceBus.ExceptionInfo.ExceptionType]
  origin: NServiceBus.FailedQ
  error_type: NServiceBus.ExceptionInfo.ExceptionType
  error_message: NServiceBus.ExceptionInfo.Message
  stack: NServiceBus.ExceptionInfo.StackTrace
  time: NServiceBus.TimeOfFailure
  malformed_types: [NServiceBus.MessageDeserializationException, System.Runtime.Serialization.SerializationException]
  always_remove:
    [NServiceBus.ExceptionInfo.*, NServiceBus.FailedQ, NServiceBus.TimeOfFailure, NServiceBus.Retries,
     NServiceBus.Retries.Timestamp, NServiceBus.FLRetries, NServiceBus.ProcessingMachine, NServiceBus.ProcessingEndpoint,
     $.diagnostics.hostid, $.diagnostics.hostdisplayname]

# The details read "5 unhandled exceptions: TIME +00:00: TYPE: MESSAGE", then the stack.
rebus:
  when: [rbs2-source-queue, rbs2-error-details]
  origin: rbs2-source-queue
  error_type:
    - {header: rbs2-error-details, match: '^\d+ unhandled exceptions: .*?[+-]\d\d:\d\d: ([\w.+]+)'}
    - {header: rbs2-error-details, match: '(?:\w+\.)+\w*Exception\b'}
  error_message:
    - {header: rbs2-error-details, match: '^\d+ unhandled exceptions: .*?[+-]\d\d:\d\d: \S+: (.+)'}
    - {header: rbs2-error-details, match: '^.*?(?:\w+\.)+\w*Exception: (.+)'}
    - {header: rbs2-error-details, match: .+}
  stack: rbs2-error-details
  attempts: {header: rbs2-error-details, match: '^(\d+) unhandled exceptions'}
  reasons:
    - {when: {header: rbs2-error-details, match: 'Exception: Could not deserialize JSON text'}, reason: MALFORMED_PAYLOAD}
  always_remove: [rbs2-source-queue, rbs2-error-details, rbs2-delivery-count, rbs2-defer-count]

wolverine:
  when: {header: exception-type, if: failed-at}
  origin:
    - wolverine-kafka-retry-source
    - {header: original-destination, match: '^[^:]+://(?:queue|topic|subject)/([^/?]+)', format: url}
    - original-destination
  consumer: {header: original-destination, match: '^[^:]+://topic/[^/?]+/([^/?]+)'}
  partition: {header: original-partition, unless: wolverine-kafka-retry-source}
  position: {header: original-offset, unless: wolverine-kafka-retry-source}
  error_type: exception-type
  error_message: exception-message
  stack: exception-stack
  time: {header: failed-at, format: unix_ms}
  attempts: attempts
  # Wolverine drops a message that is past deliver-by.
  remove:
    [exception-type, exception-message, exception-stack, failed-at, original-destination, original-partition,
     original-offset, attempts, deliver-by, x-dlq-original-subject, wolverine-kafka-retry-*]

brighter:
  when: {header: RejectionTimestamp, if: OriginalTopic}
  origin: OriginalTopic
  error_message: RejectionMessage
  time: RejectionTimestamp
  native_reason: RejectionReason
  reasons:
    - {when: {header: RejectionReason, match: ^Unacceptable$}, reason: MALFORMED_PAYLOAD}
  remove: [OriginalTopic, OriginalType, RejectionTimestamp, RejectionReason, RejectionMessage, HandledCount]

# On RabbitMQ Brighter rejects, and leaves only its counter.
brighter-handled-count:
  when: {header: HandledCount, if: MessageType}
  remove: HandledCount

silverback:
  when: {header: x-failure-reason, if: x-source-topic}
  origin: x-source-topic
  consumer: x-source-consumer-group-id
  partition: x-source-partition
  position: x-source-offset
  error_type: {header: x-failure-reason, match: '^\S+'}
  error_message: x-failure-reason
  attempts: x-failed-attempts
  remove:
    [x-failure-reason, x-failed-attempts, x-source-topic, x-source-consumer-group-id, x-source-partition,
     x-source-offset, x-source-timestamp]

# Node

# The same table holds the encryption and routing details, which a replay needs.
rascal:
  when: [{header: rascal, path: error}, {header: rascal, path: recovery}]
  origin: {header: rascal, path: originalQueue}
  error_type: {header: rascal, path: error.code}
  error_message: {header: rascal, path: error.message}
  attempts: {header: rascal, path: recovery.*.republished, add: 1}
  written_on_retry: true
  remove: [{header: rascal, path: recovery}, {header: rascal, path: error}, {header: rascal, path: redeliveries}]

moleculer-channels:
  when: {header: x-original-channel, if: x-original-group}
  # The channel is the topic or subject. A RabbitMQ queue is named GROUP.CHANNEL.
  origin: x-original-channel
  partition: x-original-partition
  error_type: x-error-name
  error_message: x-error-message
  stack: {header: x-error-stack, format: base64}
  time: {header: x-error-timestamp, format: unix_ms}
  native_reason: x-error-type
  remove: [x-original-channel, x-original-group, x-original-partition, x-redelivered-count, x-error-*]

# Python

# Celery rejects, and keeps the exception in its result backend. It drops a task that is past `expires`.
celery:
  when: {header: task, if: lang}
  attempts: {header: retries, add: 1}
  remove: [retries, expires]

# PHP

# The stamps are headers only with the JSON serializer. The last redelivery stamp is always zero.
symfony-messenger:
  when: 'X-Message-Stamp-Symfony\Component\Messenger\Stamp\ErrorDetailsStamp'
  # This names the transport, which need not be its queue's name.
  origin: {header: &symfony-sent 'X-Message-Stamp-Symfony\Component\Messenger\Stamp\SentToFailureTransportStamp', path: -1.originalReceiverName}
  error_type: {header: &symfony-error 'X-Message-Stamp-Symfony\Component\Messenger\Stamp\ErrorDetailsStamp', path: -1.exceptionClass}
  error_message: {header: *symfony-error, path: -1.exceptionMessage}
  stack: {header: *symfony-error, path: -1.flattenException.trace_as_string}
  attempts: {header: &symfony-redelivery 'X-Message-Stamp-Symfony\Component\Messenger\Stamp\RedeliveryStamp', path: -2.retryCount, add: 1}
  always_remove: [*symfony-sent, *symfony-error, *symfony-redelivery]

laravel-rabbitmq:
  when: {header: laravel, path: attempts}
  attempts: {header: laravel, path: attempts, add: 1}
  remove: {header: laravel, path: attempts}

laravel-kafka:
  when: kafka_throwable_class_name
  error_type: kafka_throwable_class_name
  error_message: kafka_throwable_message
  remove: kafka_throwable_*

# Ruby

# Karafka Pro. Before 2.5 the names began with original_.
karafka:
  when: [{header: source_attempts, if: source_topic}, {header: original_attempts, if: original_topic}]
  origin: [source_topic, original_topic]
  consumer: [source_consumer_group, original_consumer_group]
  partition: [source_partition, original_partition]
  position: [source_offset, original_offset]
  attempts: [source_attempts, original_attempts]
  remove:
    [source_topic, source_consumer_group, source_partition, source_offset, source_attempts, source_trace_id,
     original_topic, original_consumer_group, original_partition, original_offset, original_attempts]

# The Maxretry handler of Sneakers and Kicks. After a second failure the header is a list, newest first.
sneakers:
  when: [{header: retry_info, path: num_attempts}, {header: retry_info, path: 0.num_attempts}]
  error_type: [{header: retry_info, path: error_class}, {header: retry_info, path: 0.error_class}]
  error_message: [{header: retry_info, path: error}, {header: retry_info, path: 0.error}]
  stack: [{header: retry_info, path: backtrace}, {header: retry_info, path: 0.backtrace}]
  time: [{header: retry_info, path: failed_at}, {header: retry_info, path: 0.failed_at}]
  attempts: [{header: retry_info, path: num_attempts}, {header: retry_info, path: 0.num_attempts}]
  remove: retry_info

# Go

watermill:
  when: reason_poisoned
  origin: topic_poisoned
  error_message: reason_poisoned
  native_reason: handler_poisoned
  remove:
    [reason_poisoned, topic_poisoned, handler_poisoned, subscriber_poisoned,
     _watermill_delayed_until, _watermill_delayed_for, _watermill_requeuer_retries]
