routes:
  default:
    broker: embedded
    source: DEFAULT/default
    confirms: true
    schema: {json: order.schema.json}
