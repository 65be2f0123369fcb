# For `promtool test rules`. Each alert fires for the instance "ill" and not for "well".
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="sextant", instance="ill"}', values: 0x400}
      - {series: 'up{job="sextant", instance="well"}', values: 1x400}
      - {series: 'sextant_store_writable{instance="ill"}', values: 0x400}
      - {series: 'sextant_store_writable{instance="well"}', values: 1x400}
      - {series: 'sextant_requests_total{instance="ill", code="DATA_LOSS"}', values: 0+1x400}
      - {series: 'sextant_requests_total{instance="ill", code="RESOURCE_EXHAUSTED"}', values: 0+9x400}
      - {series: 'sextant_requests_total{instance="well", code="RESOURCE_EXHAUSTED"}', values: 0+1x400}
      - {series: 'sextant_requests_total{instance="well", code="OK"}', values: 0+99x400}
      - {series: 'sextant_request_seconds_bucket{instance="ill", method="Planner.Plan", le="1"}', values: 0+9x400}
      - {series: 'sextant_request_seconds_bucket{instance="ill", method="Planner.Plan", le="+Inf"}', values: 0+9x400}
      - {series: 'sextant_request_seconds_bucket{instance="well", method="Planner.Plan", le="0.01"}', values: 0+9x400}
      - {series: 'sextant_request_seconds_bucket{instance="well", method="Planner.Plan", le="+Inf"}', values: 0+9x400}
      - {series: 'sextant_statistics_refreshes_total{instance="ill", outcome="failed"}', values: 0+1x400}
      - {series: 'sextant_statistics_refreshes_total{instance="well", outcome="done"}', values: 0+1x400}
      - {series: 'sextant_tables_with_stale_statistics{instance="ill"}', values: 2x400}
      - {series: 'sextant_tables_with_stale_statistics{instance="well"}', values: 0x400}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 390m
        exp_samples:
          - {labels: '{instance="ill"}', value: 7}
