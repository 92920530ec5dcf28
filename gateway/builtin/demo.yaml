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
  payments:
    broker: embedded
    source: PAYMENTS/ledger
    owner: team-payments
    confirms: true
    schema: {json: payment.schema.json}
    idempotency_key: payload.payment_id
    alerts: {depth: 100, new_group: off}
