# For `promtool test rules`. Each case must raise just the alerts that it lists.
rule_files: [../charts/orrery/files/alerts.yaml]
evaluation_interval: 30s
tests:
  - name: sound
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 0+900x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 0x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 0x60 }
      - { series: 'orrery_store_up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",reason="recovering"}', values: 0x37 1 1 1 0x20 }
      - { series: 'orrery_event_log_bytes{job="orrery"}', values: 9000000000x60 }
      - { series: 'orrery_hung{job="orrery"}', values: 0x60 }
      - { series: 'orrery_quarantined{job="orrery"}', values: 0x60 }
      - { series: 'orrery_standing_by{job="orrery"}', values: 0x60 }
      - { series: 'orrery_epoch{job="orrery"}', values: 1x20 2x40 }
      - { series: 'orrery_slow_ticks_total{job="orrery"}', values: 0+9x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="0.1"}', values: 0+100x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="0.2"}', values: 0+100x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="+Inf"}', values: 0+100x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: behind
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 0+600x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 0x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryFallingBehind"}', value: 1 }
  - name: down
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryDown"}', value: 1 }
  - name: the rest, which do not depend on each other
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_store_up{job="orrery"}', values: 0x60 }
      - { series: 'orrery_hung{job="orrery"}', values: 1x60 }
      - { series: 'orrery_event_log_bytes{job="orrery"}', values: 11000000000x60 }
      - { series: 'orrery_quarantined{job="orrery"}', values: 1x60 }
      - { series: 'orrery_standing_by{job="orrery"}', values: 1x60 }
      - { series: 'orrery_epoch{job="orrery"}', values: 1+1x60 }
      - { series: 'orrery_slow_ticks_total{job="orrery"}', values: 0+90x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="0.1"}', values: 0+90x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="0.2"}', values: 0+100x60 }
      - { series: 'orrery_store_seconds_bucket{job="orrery",request="append",le="+Inf"}', values: 0+100x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStoreUnreachable"}', value: 1 }
          - { labels: '{alertname="OrreryHungActor"}', value: 1 }
          - { labels: '{alertname="OrreryQuarantine"}', value: 1 }
          - { labels: '{alertname="OrreryUpgradeStuck"}', value: 1 }
          - { labels: '{alertname="OrreryRecoveries"}', value: 1 }
          - { labels: '{alertname="OrrerySlowTicks"}', value: 1 }
          - { labels: '{alertname="OrreryStoreSlow"}', value: 1 }
          - { labels: '{alertname="OrreryEventLogLarge"}', value: 1 }
  # The cases from here on list every alert that fires at any time, so that a second page would show.
  - name: paused
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",reason="paused"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryPaused",reason="paused"}', value: 1 }
  - name: paused for a while
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x20 907+900x40 }
      - { series: 'orrery_paused{job="orrery"}', values: 1x20 0x40 }
      - { series: 'orrery_stalled{job="orrery",reason="paused"}', values: 1x20 0x40 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
  - name: halted
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",reason="halted"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryHalted",reason="halted"}', value: 1 }
  - name: a hung actor
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_hung{job="orrery"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",reason="slow_shard"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryHungActor",reason="slow_shard"}', value: 1 }
  - name: a failover, and the recovery after it
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7 stale _x10 907+900x48 }
      - { series: 'orrery_store_up{job="orrery"}', values: 1 0x9 1x49 }
      - { series: 'orrery_stalled{job="orrery",reason="store"}', values: 0 1x9 0x49 }
      - { series: 'orrery_stalled{job="orrery",reason="recovering"}', values: 0x10 1 0x48 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStoreUnreachable",reason="store"}', value: 1 }
  - name: a store that comes and goes too fast for its own alert
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x12 907+900x47 }
      - { series: 'orrery_store_up{job="orrery"}', values: 1 0 1 0 1 0 1 0 1 0 1 0 1x48 }
      - { series: 'orrery_stalled{job="orrery",reason="store"}', values: 0 1 0 1 0 1 0 1 0 1 0 1 0x48 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="store"}', value: 1 }
  - name: held mail
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_stalled{job="orrery",reason="held_mail"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",reason="store"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="held_mail"}', value: 1 }
    alert_rule_test:
      - alertname: OrreryStalled
        eval_time: 2m30s
        exp_alerts:
          - exp_labels: { severity: critical, galaxy: orrery, reason: held_mail }
            exp_annotations: { summary: "The galaxy has stood still for two minutes. Reason: held_mail." }
  - name: no shard gives a reason
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_stalled{job="orrery",reason="store"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="unknown"}', value: 1 }
    alert_rule_test:
      - alertname: OrreryStalled
        eval_time: 2m30s
        exp_alerts:
          - exp_labels: { severity: critical, galaxy: orrery, reason: unknown }
            exp_annotations: { summary: "The galaxy has stood still for two minutes. Reason: unknown." }
  - name: no shard has a tick to show
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="unknown"}', value: 1 }
  - name: shards give different reasons
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_stalled{job="orrery",instance="a",reason="slow_shard"}', values: 1x60 }
      - { series: 'orrery_stalled{job="orrery",instance="a",reason="recovering"}', values: 0x60 }
      - { series: 'orrery_stalled{job="orrery",instance="b",reason="slow_shard"}', values: 1x10 0x50 }
      - { series: 'orrery_stalled{job="orrery",instance="b",reason="recovering"}', values: 0x10 1x50 }
      - { series: 'orrery_stalled{job="orrery",instance="c",reason="slow_shard"}', values: 0x60 }
      - { series: 'orrery_stalled{job="orrery",instance="c",reason="recovering"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="slow_shard"}', value: 1 }
  - name: recoveries replay the same ticks
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7 7 90 7 7 90 7 7 90 907+900x51 }
      - { series: 'orrery_stalled{job="orrery",reason="recovering"}', values: 1 1 0 1 1 0 1 1 0 0x51 }
      - { series: 'orrery_stalled{job="orrery",reason="catching_up"}', values: 0 0 1 0 0 1 0 0 1 0x51 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled",reason="recovering"}', value: 1 }
  - name: only a shard that stands by gives a reason
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 0+900x60 }
      - { series: 'orrery_standing_by{job="orrery",instance="new"}', values: 1x15 0x45 }
      - { series: 'orrery_stalled{job="orrery",instance="new",reason="recovering"}', values: 1x15 0x45 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
  - name: a first start
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: _ 1x59 }
      - { series: 'orrery_tick{job="orrery"}', values: _ _ _ 0+900x57 }
      - { series: 'orrery_stalled{job="orrery",reason="recovering"}', values: _ 1 1 0x57 }
    promql_expr_test:
      - expr: count by (alertname, reason) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
