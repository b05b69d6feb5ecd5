# Kinds that record one attempt, and the owners that keep such records after they have moved on.
# An attempt that did not succeed is history once an owner above it is Ready.

- {group: argoproj.io, version: v1alpha1, kind: Rollout, resource: rollouts, owner: true}
- {group: argoproj.io, version: v1alpha1, kind: Experiment, resource: experiments, owner: true, attempt: true}
- {group: argoproj.io, version: v1alpha1, kind: AnalysisRun, resource: analysisruns, owner: true, attempt: true}
# An AnalysisRun can measure by running a Job.
- {group: batch, version: v1, kind: Job, resource: jobs, attempt: true}

- {group: cert-manager.io, version: v1, kind: Certificate, resource: certificates, owner: true}
- {group: cert-manager.io, version: v1, kind: CertificateRequest, resource: certificaterequests, owner: true, attempt: true}
- {group: acme.cert-manager.io, version: v1, kind: Order, resource: orders, attempt: true}
