groups:
  - name: kube-categories
    rules:
      - alert: KubeCategoriesAPIUnavailable
        # This metric is kube-apiserver's, so it is there when our pods are not.
        expr: max(aggregator_unavailable_apiservice{name="v1alpha1.kube-categories.dev"}) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The kube-categories APIService is unavailable, so no namespace can finish deleting.
      - alert: KubeCategoriesDiscoveryFailing
        expr: time() - kube_categories_discovery_last_success_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.pod }} cannot read discovery, and answers with 503."
      - alert: KubeCategoriesIncomplete
        expr: max(kube_categories_unavailable_group_versions) > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Another extension server is down, so categories may be incomplete.
      - alert: KubeCategoriesDefinitionsFailing
        expr: max(kube_categories_definitions_failing) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The CategoryDefinitions cannot be read, so edits to them reach no category and no policy.
      - alert: KubeCategoriesCertificateExpiring
        expr: kube_categories_serving_certificate_expiration_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The serving certificate of {{ $labels.pod }} expires within 14 days."
      - alert: KubeCategoriesObjectsFailed
        # Every replica counts every object. One that is incomplete may hold old
        # counts, so it is believed only while no other is complete. The labels of
        # the replicas are named, and not those to keep, since --health-labels adds more.
        expr: |
          max without (state, instance, job, service, endpoint, container, pod, pod_template_hash, node) (
            kube_categories_objects{state="Failed"}
              and on (category, instance)
            kube_categories_health_complete == on (category) group_left max by (category) (kube_categories_health_complete)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The category {{ $labels.category }} has failed objects: {{ $value }} of {{ $labels.resource }}{{ with $labels.namespace }} in {{ . }}{{ end }}."
      - alert: KubeCategoriesObjectNotReady
        # The chart puts prometheusRule.notReadySeconds in place of the 3600.
        expr: |
          time() - min without (state, instance, job, service, endpoint, container, pod, pod_template_hash, node) (
            kube_categories_not_ready_since_timestamp_seconds
              and on (category, instance)
            kube_categories_health_complete == on (category) group_left max by (category) (kube_categories_health_complete)
          ) >= 3600
        labels:
          severity: warning
        annotations:
          summary: "One of the {{ $labels.resource }}{{ with $labels.namespace }} in {{ . }}{{ end }} has not been Ready for {{ $value | humanizeDuration }}."
          description: "For the cause, run: kubectl category status {{ $labels.category }}{{ with $labels.namespace }} -n {{ . }}{{ end }}"
      - alert: KubeCategoriesHealthIncomplete
        # A request can reach any replica, so one is enough.
        expr: min by (category) (kube_categories_health_complete) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Failures in the category {{ $labels.category }} can go unnoticed. For the cause, run: kubectl describe categoryhealth {{ $labels.category }}"
