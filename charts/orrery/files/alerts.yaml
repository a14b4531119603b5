# For a Prometheus that scrapes the shards as the job `orrery`. docs/operations.md says what to do about each.
groups:
  - name: orrery
    rules:
      - alert: OrreryDown
        expr: absent(up{job="orrery"} == 1)
        for: 1m
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "No shard answers." }
      - alert: OrreryHalted
        expr: max(orrery_halted{job="orrery"}) == 1
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "The galaxy is halted, and waits for an operator." }
      - alert: OrreryStoreUnreachable
        expr: min(orrery_store_up{job="orrery"}) == 0
        for: 30s
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "A shard cannot reach PostgreSQL." }
      - alert: OrreryStalled
        expr: >-
          max(changes(orrery_tick{job="orrery"}[1m])) == 0
          unless max(orrery_paused{job="orrery"} + orrery_halted{job="orrery"}) > 0
        for: 1m
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "No tick has run for two minutes." }
      - alert: OrreryHungActor
        expr: max(orrery_hung{job="orrery"}) > 0
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "An actor is stuck in its turn, and the galaxy waits for it." }
      - alert: OrreryFallingBehind
        expr: >-
          max(deriv(orrery_tick{job="orrery"}[2m])) < 0.9 * max(orrery_target_tick_rate{job="orrery"})
          unless max(orrery_paused{job="orrery"} + orrery_halted{job="orrery"}) > 0
        for: 5m
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "The galaxy runs slower than its clock." }
      - alert: OrrerySlowTicks
        expr: >-
          sum(rate(orrery_slow_ticks_total{job="orrery"}[5m]))
          > 0.05 * max(orrery_target_tick_rate{job="orrery"})
        for: 10m
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "More than one tick in twenty takes longer than real time allows." }
      - alert: OrreryStoreSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(orrery_store_seconds_bucket{job="orrery",request="append"}[5m]))) > 0.1
        for: 10m
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "Writing to the journal takes longer than 100 ms." }
      - alert: OrreryRecoveries
        expr: max(orrery_epoch{job="orrery"}) - min(min_over_time(orrery_epoch{job="orrery"}[15m])) > 3
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "The galaxy has recovered more than three times in 15 minutes." }
      - alert: OrreryQuarantine
        expr: max(orrery_quarantined{job="orrery"}) > 0
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "An actor has panicked, and its mail is held." }
      - alert: OrreryUpgradeStuck
        expr: max(orrery_standing_by{job="orrery"}) == 1
        for: 10m
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: "New shards have waited 10 minutes for the old ones to stop." }
