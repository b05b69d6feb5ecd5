# Cases for "promtool test rules". The instances a and b are two replicas.
rule_files: [../../../artifacts/chart/alerts.yaml]
tests:
  - name: definitions that one replica cannot read
    interval: 1m
    input_series:
      - {series: 'kube_categories_definitions_failing{instance="a"}', values: 0 1 1 0 1+0x10 0}
      - {series: 'kube_categories_definitions_failing{instance="b"}', values: 0+0x15}
    alert_rule_test:
      - {alertname: KubeCategoriesDefinitionsFailing, eval_time: 8m}
      - alertname: KubeCategoriesDefinitionsFailing
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The CategoryDefinitions cannot be read, so edits to them reach no category and no policy.
      - {alertname: KubeCategoriesDefinitionsFailing, eval_time: 15m}

  - name: a lasting failure is counted once, and outlasts a rollout
    interval: 1m
    input_series:
      - {series: 'kube_categories_health_complete{instance="a", category="managed"}', values: 1+0x9 stale}
      - {series: 'kube_categories_health_complete{instance="b", category="managed"}', values: 1+0x20}
      - {series: 'kube_categories_health_complete{instance="c", category="managed"}', values: _x10 0 1+0x9}
      - {series: 'kube_categories_objects{instance="a", category="managed", resource="takos", namespace="shop", state="Failed"}', values: 2+0x9 stale}
      - {series: 'kube_categories_objects{instance="b", category="managed", resource="takos", namespace="shop", state="Failed"}', values: 2+0x18 stale}
      - {series: 'kube_categories_objects{instance="c", category="managed", resource="takos", namespace="shop", state="Failed"}', values: _x11 2+0x7 stale}
      - {series: 'kube_categories_objects{instance="b", category="managed", resource="takos", namespace="shop", state="Ready"}', values: 9+0x20}
      - {series: 'kube_categories_objects{instance="b", category="managed", resource="ikas", state="Failed"}', values: _x5 1+0x5 stale}
    alert_rule_test:
      - {alertname: KubeCategoriesObjectsFailed, eval_time: 14m}
      - alertname: KubeCategoriesObjectsFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, category: managed, resource: takos, namespace: shop}
            exp_annotations:
              summary: "The category managed has failed objects: 2 of takos in shop."
      - {alertname: KubeCategoriesObjectsFailed, eval_time: 19m}
      - {alertname: KubeCategoriesHealthIncomplete, eval_time: 10m}
      - {alertname: KubeCategoriesHealthIncomplete, eval_time: 20m}

  - name: old counts are believed only while no replica is complete
    interval: 1m
    input_series:
      - {series: 'kube_categories_health_complete{instance="a", category="managed"}', values: 0+0x20}
      - {series: 'kube_categories_health_complete{instance="b", category="managed"}', values: 0+0x16 1+0x3}
      - {series: 'kube_categories_health_complete{instance="a", category="all"}', values: 1+0x20}
      - {series: 'kube_categories_objects{instance="a", category="managed", resource="ikas", state="Failed"}', values: 1+0x20}
    alert_rule_test:
      - alertname: KubeCategoriesObjectsFailed
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, category: managed, resource: ikas}
            exp_annotations:
              summary: "The category managed has failed objects: 1 of ikas."
      - {alertname: KubeCategoriesObjectsFailed, eval_time: 17m}
      - {alertname: KubeCategoriesHealthIncomplete, eval_time: 14m}
      - alertname: KubeCategoriesHealthIncomplete
        eval_time: 16m
        exp_alerts: &incomplete
          - exp_labels: {severity: warning, category: managed}
            exp_annotations:
              summary: "Failures in the category managed can go unnoticed. For the cause, run: kubectl describe categoryhealth managed"
      - {alertname: KubeCategoriesHealthIncomplete, eval_time: 20m, exp_alerts: *incomplete}

  - name: an outage fires once after an hour, whatever its state, with the labels of its object
    interval: 1m
    input_series:
      - {series: 'kube_categories_health_complete{instance="a", pod="a", job="k", category="managed"}', values: 1+0x70}
      - {series: 'kube_categories_health_complete{instance="b", pod="b", job="k", category="managed"}', values: 1+0x70}
      - series: 'kube_categories_not_ready_since_timestamp_seconds{instance="a", pod="a", job="k", category="managed", resource="xdbs", label_team="shop", state="Failed"}'
        values: _ 60+0x60 stale
      - series: 'kube_categories_not_ready_since_timestamp_seconds{instance="a", pod="a", job="k", category="managed", resource="xdbs", label_team="shop", state="Progressing"}'
        values: _x62 60+0x3 stale
      # This replica has restarted, and the object does not record when its outage began.
      - series: 'kube_categories_not_ready_since_timestamp_seconds{instance="b", pod="b", job="k", category="managed", resource="xdbs", label_team="shop", state="Failed"}'
        values: _x30 1800+0x35 stale
      - {series: 'kube_categories_objects{instance="a", pod="a", job="k", category="managed", resource="xdbs", label_team="shop", state="Failed"}', values: 1+0x20}
      - {series: 'kube_categories_objects{instance="b", pod="b", job="k", category="managed", resource="xdbs", label_team="shop", state="Failed"}', values: 1+0x20}
      # In a busy namespace some object is always on its way, but never the same one.
      - series: 'kube_categories_not_ready_since_timestamp_seconds{instance="a", pod="a", job="k", category="managed", resource="takos", namespace="ci", state="Progressing"}'
        values: 1+60x70
    alert_rule_test:
      - alertname: KubeCategoriesObjectsFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, category: managed, resource: xdbs, label_team: shop}
            exp_annotations:
              summary: "The category managed has failed objects: 1 of xdbs."
      - {alertname: KubeCategoriesObjectNotReady, eval_time: 60m}
      - alertname: KubeCategoriesObjectNotReady
        eval_time: 61m
        exp_alerts:
          - exp_labels: &xdbs {severity: warning, category: managed, resource: xdbs, label_team: shop}
            exp_annotations:
              summary: One of the xdbs has not been Ready for 1h 0m 0s.
              description: "For the cause, run: kubectl category status managed"
      - alertname: KubeCategoriesObjectNotReady
        eval_time: 64m
        exp_alerts:
          - exp_labels: *xdbs
            exp_annotations:
              summary: One of the xdbs has not been Ready for 1h 3m 0s.
              description: "For the cause, run: kubectl category status managed"
      - {alertname: KubeCategoriesObjectNotReady, eval_time: 68m}
