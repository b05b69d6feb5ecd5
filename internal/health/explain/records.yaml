# Objects that record one attempt, and that their owner keeps after it has moved on.
# One that did not succeed is history once an owner above it is Ready.

records:
  - analysisruns.argoproj.io
  - experiments.argoproj.io
  - certificaterequests.cert-manager.io
  - orders.acme.cert-manager.io
  # An AnalysisRun can measure by running a Job.
  - jobs.batch

owners:
  - {name: rollouts.argoproj.io, version: v1alpha1, kind: Rollout}
  - {name: experiments.argoproj.io, version: v1alpha1, kind: Experiment}
  - {name: analysisruns.argoproj.io, version: v1alpha1, kind: AnalysisRun}
  - {name: certificates.cert-manager.io, version: v1, kind: Certificate}
  - {name: certificaterequests.cert-manager.io, version: v1, kind: CertificateRequest}
