# Prometheus rules, for a scrape job named "sextant".
groups:
  - name: sextant
    rules:
      - alert: SextantDown
        expr: up{job="sextant"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The server does not answer scrapes.
      - alert: SextantCannotWrite
        expr: sextant_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The disk refused a write. Free some space, or restart after a failed sync.
      - alert: SextantFailing
        expr: >-
          sum by (instance, code)
          (increase(sextant_requests_total{code=~"INTERNAL|DATA_LOSS|UNAVAILABLE"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Requests fail inside the server, or on its disk. Its log names the cause.
      - alert: SextantOverloaded
        expr: >-
          sum by (instance) (rate(sextant_requests_total{code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (instance) (rate(sextant_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests are refused at a limit.
      - alert: SextantPlansSlowly
        expr: histogram_quantile(0.99, rate(sextant_request_seconds_bucket{method="Planner.Plan"}[5m])) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One plan in a hundred takes over 0.3 s.
      - alert: SextantRefreshFails
        expr: increase(sextant_statistics_refreshes_total{outcome="failed"}[1h]) > 2
        labels: {severity: warning}
        annotations:
          summary: Statistics cannot be collected. The log names the table.
      - alert: SextantStaleStatistics
        expr: sextant_tables_with_stale_statistics > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: Plans rest on stale statistics. Their warnings name the tables.
