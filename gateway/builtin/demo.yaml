routes:
  orders:
    broker: embedded
    source: ORDERS/billing
    owner: team-billing
    confirms: true
    schema: {json: order.schema.json}
    rules:
      - {when: 'error.type == "DiscountNotFound"', reason: MISSING_ENTITY}
    idempotency_key: payload.event_id
    alerts: {depth: 20}
