listen: {http: "0.0.0.0:8080", grpc: "0.0.0.0:8081"}
store: ${DLQ_STORE}
brokers:
  main: {driver: nats, url: "nats://nats:4222"}
routes:
  orders:
    broker: main
    source: ORDERS/billing
    alerts: {depth: 100}
auth:
  tokens:
    - {name: admin, token: "${DLQ_TOKEN}", role: admin}
