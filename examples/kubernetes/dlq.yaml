listen: {http: "0.0.0.0:8080", grpc: "0.0.0.0:8081"}
store: ${DLQ_STORE}
log: {format: json}
brokers:
  main: {driver: nats, url: "${NATS_URL}"}
defaults:
  broker: main
  retention: {dead: 30d}
  alerts: {depth: 100, age: 1h}
routes:
  orders:
    source: ORDERS/billing
    owner: team-billing
auth:
  tokens:
    - {name: admin, token: "${DLQ_TOKEN}", role: admin}
