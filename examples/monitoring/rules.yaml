# Prometheus rules for DLQ Gateway, scraped under the job name "dlq".
#
# Replicas report the same store, so series from the store take max, not sum.
# Route the alerts in Alertmanager by their owner label.
groups:
  - name: dlq-gateway
    rules:
      # A gateway that is down, or has lost its store, cannot call its own webhooks.
      - alert: DLQGatewayDown
        expr: absent(up{job="dlq"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers. Dead letters stay with their brokers, which may expire them.
      - alert: DLQStoreDown
        expr: dlq_store_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its store."
      - alert: DLQCaptureStalled
        expr: min by (route, owner) (dlq_capture_stalled) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica is taking in the dead letters of {{ $labels.route }}.
          description: "`dlq routes show {{ $labels.route }}` gives the cause."
      - alert: DLQBacklogGrowing
        expr: max by (route, owner) (min_over_time(dlq_broker_backlog[15m])) > 0 and max by (route, owner) (deriv(dlq_broker_backlog[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Dead letters of {{ $labels.route }} pile up on the broker, which may expire them.
      - alert: DLQMemoryBudgetFull
        expr: dlq_memory_used_bytes / dlq_memory_limit_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has used up the {{ $labels.share }} share of memory_budget."
      - alert: DLQSendsFailing
        expr: sum by (route) (rate(dlq_sends_total{outcome!="confirmed"}[5m])) / sum by (route) (rate(dlq_sends_total[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The broker does not confirm {{ $value | humanizePercentage }} of the sends of {{ $labels.route }}.

  - name: dlq-routes
    rules:
      # Relays the thresholds that each route sets under `alerts`.
      - alert: DLQRouteAlert
        expr: max by (route, owner, kind) (dlq_alerts_firing{kind!="capture_stalled"}) > 0
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.kind }} alert of {{ $labels.route }} is firing.
          description: "`dlq alerts {{ $labels.route }}` has the details."
      - alert: DLQBrokerSettingLosesMessages
        expr: max by (route, owner) (dlq_route_dangers) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A broker setting can lose messages of {{ $labels.route }}.
          description: "`dlq check {{ $labels.route }}` says how to fix it."
      # These cover routes that set no thresholds.
      - alert: DLQFailureSpike
        expr: max by (route, owner) (increase(dlq_letters_received_total[5m])) > 1000
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.route }} took in {{ $value | humanize }} letters in 5 minutes."
          description: "`dlq groups {{ $labels.route }}` shows how they failed."
      - alert: DLQLettersNeglected
        expr: max by (route, owner) (dlq_oldest_dead_seconds) > 3 * 86400
        labels: {severity: warning}
        annotations:
          summary: A dead letter of {{ $labels.route }} has waited {{ $value | humanizeDuration }}.
      - alert: DLQRouteLeftPaused
        expr: max by (route, owner) (dlq_route_paused) == 1
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.route }} has sent no retries or replays for 4 hours, because it is paused."
