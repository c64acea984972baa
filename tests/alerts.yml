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
      - { series: 'relay_receiver_attention_resources{reason="version_gap",instance="a"}', values: 3x460 }
      - { series: 'relay_receiver_attention_resources{reason="version_gap",instance="b"}', values: 3x460 }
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
