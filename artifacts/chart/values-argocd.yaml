# For Argo CD. It needs cert-manager, and the resource.exclusions entry in docs/guides/platforms.md.

tls:
  # Argo CD renders without a cluster, so a generated certificate would be new each time.
  mode: certManager

apiService:
  annotations:
    # Registers the API once the Deployment is healthy, and removes it first.
    argocd.argoproj.io/sync-wave: "1"

priorityClassName: system-cluster-critical
