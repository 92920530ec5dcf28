# A gateway on PostgreSQL, beside a NATS server that has the consumer ORDERS/billing.
# Untested: no container engine has run this file. A test checks dlq.yaml.
#
#   export DLQ_TOKEN=$(openssl rand -hex 24) POSTGRES_PASSWORD=$(openssl rand -hex 24)
#   docker compose up --build
#   curl -H "Authorization: Bearer $DLQ_TOKEN" http://127.0.0.1:8080/v1/routes
name: dlq
services:
  gateway:
    build: ../..
    restart: unless-stopped
    environment:
      DLQ_STORE: postgres://dlq:${POSTGRES_PASSWORD:?}@postgres/dlq?sslmode=disable
      DLQ_TOKEN: ${DLQ_TOKEN:?}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    volumes: ["./dlq.yaml:/etc/dlq/dlq.yaml:ro"]
    stop_grace_period: 60s
    depends_on:
      postgres: {condition: service_healthy}
      streams: {condition: service_completed_successfully}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: dlq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dlq]
      interval: 2s
      retries: 30

  nats:
    image: nats:2
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data]
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats:/data"]

  # Stands in for your application, which owns its streams and consumers.
  streams:
    image: natsio/nats-box
    restart: on-failure
    environment:
      NATS_URL: nats://nats:4222
    command:
      - sh
      - -ec
      - |
        nats stream add ORDERS --subjects orders.created --defaults
        nats consumer add ORDERS billing --pull --ack explicit --max-deliver 5 --defaults
    depends_on: [nats]

volumes:
  postgres:
  nats:
