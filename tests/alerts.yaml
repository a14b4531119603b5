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
  - name: paused
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 1x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: halted
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 0x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 1x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryHalted"}', value: 1 }
  - name: stalled
    interval: 30s
    input_series:
      - { series: 'up{job="orrery"}', values: 1x60 }
      - { series: 'orrery_tick{job="orrery"}', values: 7x60 }
      - { series: 'orrery_target_tick_rate{job="orrery"}', values: 30x60 }
      - { series: 'orrery_paused{job="orrery"}', values: 0x60 }
      - { series: 'orrery_halted{job="orrery"}', values: 0x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="OrreryStalled"}', value: 1 }
          - { labels: '{alertname="OrreryFallingBehind"}', value: 1 }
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
