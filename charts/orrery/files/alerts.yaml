# For a Prometheus that scrapes the shards as the job `orrery`. docs/deploying.md says what to do about each.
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
        labels: { severity: critical, galaxy: orrery, reason: halted }
        annotations: { summary: "The galaxy is halted, and waits for an operator." }
      - alert: OrreryStoreUnreachable
        expr: min(orrery_store_up{job="orrery"}) == 0
        for: 30s
        labels: { severity: critical, galaxy: orrery, reason: store }
        annotations: { summary: "A shard cannot reach PostgreSQL, or cannot write to it." }
      - alert: OrreryHungActor
        expr: max(orrery_hung{job="orrery"}) > 0
        labels: { severity: critical, galaxy: orrery, reason: slow_shard }
        annotations: { summary: "An actor is stuck in its turn, and the galaxy waits for it." }
      # This pages for every standstill that the alerts above do not, so it must come after them.
      # It has no `for`, which would start again whenever the reason changed.
      - alert: OrreryStalled
        expr: |
          # Shards may disagree, so take the reason that is given most. The one already paged for
          # counts one more, so that it stays for as long as any shard gives it.
          topk(1,
            (avg by (reason) (avg_over_time(orrery_stalled{job="orrery"}[2m])) > 0)
              + on (reason) ALERTS{galaxy="orrery",alertname="OrreryStalled"}
            or avg by (reason) (avg_over_time(orrery_stalled{job="orrery"}[2m])) > 0
            or label_replace(vector(0), "reason", "unknown", "", "")
          )
          and on () (
            # No tick has run, though shards have been up.
            max(up{job="orrery"} == 1) and max(up{job="orrery"} offset 2m == 1)
              unless max(changes(orrery_tick{job="orrery"}[2m])) > 0
            # Or there has been a reason all along, as when recoveries replay the same ticks again and again.
            or min_over_time((
              max(orrery_stalled{job="orrery"} unless on (instance) orrery_standing_by{job="orrery"} == 1) or vector(0)
            )[2m:10s]) == 1
          )
          unless on () max_over_time(orrery_paused{job="orrery"}[2m]) == 1
          unless on () max_over_time(ALERTS{galaxy="orrery",severity="critical",alertstate="firing",alertname!="OrreryStalled"}[2m])
        labels: { severity: critical, galaxy: orrery }
        annotations: { summary: "The galaxy has stood still for two minutes. Reason: {{ $labels.reason }}." }
      - alert: OrreryPaused
        expr: max(orrery_paused{job="orrery"}) == 1
        for: 15m
        labels: { severity: warning, galaxy: orrery, reason: paused }
        annotations: { summary: "An operator paused the galaxy 15 minutes ago, and has not resumed it." }
      - alert: OrreryFallingBehind
        expr: >-
          max(deriv(orrery_tick{job="orrery"}[2m])) < 0.9 * max(orrery_target_tick_rate{job="orrery"})
          unless max(orrery_paused{job="orrery"}) == 1
          unless on () ALERTS{galaxy="orrery",severity="critical",alertstate="firing"}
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
      # The chart puts `monitoring.maxEventLogGigabytes` in the place of the 10.
      - alert: OrreryEventLogLarge
        expr: max(orrery_event_log_bytes{job="orrery"}) / 1e9 > 10
        for: 10m
        labels: { severity: warning, galaxy: orrery }
        annotations: { summary: 'Stored events take {{ $value | printf "%.1f" }} GB, and a full disk would stop the galaxy.' }
