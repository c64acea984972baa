# For `promtool test rules`: each alert is quiet while all is well, and two instances do not double it.
rule_files: [../deploy/alerts.yml]
tests:
  - name: well for seven hours, then everything goes wrong
    interval: 1m
    input_series:
      - { series: 'relay_receiver_database_up{instance="a"}', values: 1x420 0x40 }
      - { series: 'relay_receiver_database_up{instance="b"}', values: 1x420 0x40 }
      - { series: 'relay_receiver_deliveries_total{outcome="stored",instance="a"}', values: 0+5x460 }
      - { series: 'relay_receiver_deliveries_total{outcome="stored",instance="b"}', values: 0+5x460 }
      - { series: 'relay_receiver_deliveries_total{outcome="unavailable",instance="a"}', values: 0x420 1+1x40 }
      - { series: 'relay_receiver_deliveries_total{outcome="unavailable",instance="b"}', values: 0x420 1+1x40 }
      - { series: 'relay_receiver_deliveries_total{outcome="no_secret_matches",instance="a"}', values: 0x420 1+1x40 }
      - { series: 'relay_receiver_deliveries_total{outcome="no_secret_matches",instance="b"}', values: 0x420 1+1x40 }
      - { series: 'relay_receiver_last_delivery_timestamp_seconds{instance="a"}', values: 0+60x70 4200x390 }
      - { series: 'relay_receiver_last_delivery_timestamp_seconds{instance="b"}', values: 0+60x70 4200x390 }
      - { series: 'relay_receiver_backlog_age_seconds{instance="a"}', values: 1x420 60+60x40 }
      - { series: 'relay_receiver_backlog_age_seconds{instance="b"}', values: 1x420 60+60x40 }
      - { series: 'relay_receiver_bad_key{instance="a"}', values: 0x420 1x40 }
      - { series: 'relay_receiver_bad_key{instance="b"}', values: 0x420 1x40 }
      - { series: 'relay_receiver_attention_resources{reason="version_gap",instance="a"}', values: 0x380 3x25 0x55 }
      - { series: 'relay_receiver_attention_resources{reason="version_gap",instance="b"}', values: 0x380 3x25 0x55 }
      - { series: 'relay_receiver_attention_resources{reason="settlement_overdue",instance="a"}', values: 0x420 2x40 }
      - { series: 'relay_receiver_attention_resources{reason="settlement_overdue",instance="b"}', values: 0x420 2x40 }
      - { series: 'relay_receiver_undelivered_pushes{status="pending",instance="a"}', values: 4x460 }
      - { series: 'relay_receiver_undelivered_pushes{status="pending",instance="b"}', values: 4x460 }
      - { series: 'relay_receiver_undelivered_pushes{status="dead",instance="a"}', values: 0x420 1x40 }
      - { series: 'relay_receiver_undelivered_pushes{status="dead",instance="b"}', values: 0x420 1x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 7h, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7h30m
        exp_samples:
          - { labels: '{alertname="RelayReceiverDown"}', value: 2 }
          - { labels: '{alertname="RelayDeliveriesRefused"}', value: 1 }
          - { labels: '{alertname="RelaySilent"}', value: 1 }
          - { labels: '{alertname="RelayBacklog"}', value: 1 }
          - { labels: '{alertname="RelaySignaturesRejected"}', value: 1 }
          - { labels: '{alertname="RelayBadKey"}', value: 1 }
          - { labels: '{alertname="RelaySettlementOverdue"}', value: 1 }
          - { labels: '{alertname="RelayPushesDead"}', value: 1 }

  - name: a receiver that has had no delivery is not silent, and one that is gone is down
    interval: 1m
    input_series:
      - { series: relay_receiver_last_delivery_timestamp_seconds, values: 0x420 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7h
        exp_samples:
          - { labels: '{alertname="RelayReceiverDown"}', value: 1 }

  - name: a live instance does not hide a dead one, and another job's dead target is not ours
    interval: 1m
    input_series:
      - { series: 'relay_receiver_database_up{job="relay",instance="a"}', values: 1x20 }
      - { series: 'up{job="relay",instance="a"}', values: 1x20 }
      - { series: 'up{job="relay",instance="b"}', values: 1x10 0x10 }
      - { series: 'up{job="shop",instance="c"}', values: 0x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 9m, exp_samples: [] }
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="RelayReceiverDown",instance="b"}', value: 1 }

  - name: scanners are ignored; then a proxy drops the signature, events are held and pushes fail
    interval: 1m
    input_series:
      - { series: relay_receiver_database_up, values: 1x60 }
      - { series: 'relay_receiver_deliveries_total{outcome="malformed_signature"}', values: 0+1x60 }
      - { series: 'relay_receiver_deliveries_total{outcome="stored"}', values: 0+5x30 150x30 }
      - { series: 'relay_receiver_problem{name="held_events"}', values: 0x30 1x30 }
      - { series: 'relay_receiver_problem{name="pushes_failing"}', values: 0x30 1x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 29m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="RelaySignaturesMalformed"}', value: 1 }
          - { labels: '{alertname="RelayEventsHeld"}', value: 1 }
          - { labels: '{alertname="RelayPushesFailing"}', value: 1 }

  - name: every reason for attention has a rule
    interval: 1m
    input_series:
      - { series: relay_receiver_database_up, values: 1x60 }
      - { series: 'relay_receiver_attention_resources{reason="amounts_disagree"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="closed_with_funds"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="failed"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="fetch_failing"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="held_event"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="reversed"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="review_required"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="settled_without_funding"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="settlement_overdue"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="version_conflict"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_resources{reason="version_gap"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_attention_orders{reason="overpaid"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_undecided_orders{state="review"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_problem{name="deliveries_misrouted"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_problem{name="secrets_differ"}', values: 0x10 1x50 }
      - { series: 'relay_receiver_problem{name="alerts_failing"}', values: 0x10 1x50 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 9m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="RelayMoneyReversed"}', value: 1 }
          - { labels: '{alertname="RelayMoneyNeedsAPerson"}', value: 3 }
          - { labels: '{alertname="RelayDoubtStands"}', value: 6 }
          - { labels: '{alertname="RelaySettlementOverdue"}', value: 1 }
          - { labels: '{alertname="RelayOrderNeedsAttention"}', value: 1 }
          - { labels: '{alertname="RelayOrderUndecided"}', value: 1 }
          - { labels: '{alertname="RelayDeliveriesMisrouted"}', value: 1 }
          - { labels: '{alertname="RelaySecretsDiffer"}', value: 1 }
          - { labels: '{alertname="RelayAlertsFailing"}', value: 1 }
