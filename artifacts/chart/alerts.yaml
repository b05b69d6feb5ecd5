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
      - alert: KubeCategoriesCertificateExpiring
        expr: kube_categories_serving_certificate_expiration_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The serving certificate of {{ $labels.pod }} expires within 14 days."
