openapiOptions:
  file:
    - file: dlq/v1/message.proto
      option:
        info:
          title: DLQ Gateway
          version: v1
          description: One API for the dead letters of NATS JetStream, Azure Service Bus, SQS, RabbitMQ and Kafka.
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: '"Bearer " and a token, when the gateway has authentication configured.'
        security:
          - securityRequirement:
              bearer: {}
