- name: it exits by itself
  subject:
    kind: Pod
    spec: &probed {containers: [{name: app, livenessProbe: {httpGet: {path: /live, port: 80}}}]}
    status: {containerStatuses: [{name: app, state: &backOff {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: &run {exitCode: 1, reason: Error, startedAt: T+100, finishedAt: T+130}}}]}
  events:
    - &killing {container: app, type: Normal, reason: Killing, last: T+30, message: "Container app failed liveness probe, will be restarted"}
    - &unhealthy {container: app, reason: Unhealthy, last: T+110, message: "Liveness probe failed: HTTP probe failed with statuscode: 500"}
  want: 'Failed CrashLoopBackOff: container app: exit code 1'
- name: the liveness probe kills it, and the kubelet has dropped the latest Events
  subject:
    kind: Pod
    spec: *probed
    status: {containerStatuses: [{name: app, state: *backOff, lastState: &killed {terminated: {<<: *run, exitCode: 137}}}]}
  events: [*killing, {<<: *unhealthy, last: T+30}]
  want: 'Failed CrashLoopBackOff: container app: liveness probe failed: HTTP probe failed with statuscode: 500 (GET /live on port 80), so it was killed (exit code 137)'
- name: it ends well when the probe kills it
  subject:
    kind: Pod
    spec: *probed
    status: {containerStatuses: [{name: app, state: *backOff, lastState: {terminated: {<<: *run, exitCode: 0, reason: Completed}}}]}
  events: [{<<: *killing, first: T+30, last: T+129}, *unhealthy]
  want: 'Failed CrashLoopBackOff: container app: liveness probe failed: HTTP probe failed with statuscode: 500 (GET /live on port 80), so it was killed (exit code 0)'
- name: the startup probe has killed it, and it runs again
  subject:
    kind: Pod
    spec: {containers: [{name: app, startupProbe: {tcpSocket: {port: 81}}}]}
    status: {containerStatuses: [{name: app, state: &again {running: {startedAt: T+131}}, lastState: *killed}]}
  events:
    - {<<: *killing, last: T+129, message: "Container app failed startup probe, will be restarted"}
    - {<<: *unhealthy, first: T+5, last: T+140, message: "Startup probe failed: connection refused"}
  want: 'Progressing Error: container app: startup probe failed: connection refused (TCP port 81), so it was killed (exit code 137)'
- name: its hook fails
  subject:
    kind: Pod
    spec: {containers: [{name: app, lifecycle: {postStart: {exec: {command: [warm, cache]}}}}]}
    status: {containerStatuses: [{name: app, state: *backOff, lastState: *killed}]}
  events: [{container: app, reason: FailedPostStartHook, last: T+101, message: PostStartHook failed}]
  want: 'Failed CrashLoopBackOff: container app: postStart hook failed, so it was killed (exit code 137)'
- name: it runs out of memory, whatever the probe did before
  subject:
    kind: Pod
    spec: {containers: [{name: app, livenessProbe: {}, resources: {limits: {memory: 32Mi}}}]}
    status: {containerStatuses: [{name: app, state: *backOff, lastState: {terminated: {<<: *run, exitCode: 137, reason: OOMKilled}}}]}
  events: [*killing]
  want: 'Failed OOMKilled: container app: CrashLoopBackOff after exit code 137, with a memory limit of 32Mi'
- name: its command does not exist
  subject:
    kind: Pod
    status: {initContainerStatuses: [{name: prepare, state: *backOff, lastState: {terminated: {exitCode: 128, reason: StartError, message: "exec /srever: no such file"}}}]}
  want: 'Failed StartError: init container prepare: CrashLoopBackOff after exit code 128: exec /srever: no such file'
- name: it crashed once, and now a probe fails
  subject:
    kind: Pod
    spec: {containers: [{name: app, readinessProbe: {}}]}
    status: {containerStatuses: [{name: app, state: *again, lastState: *killed}]}
  events: [{<<: *unhealthy, last: T+400, message: "Readiness probe failed: no"}]
- name: it was evicted
  subject: {kind: Pod, status: {phase: Failed, reason: Evicted, containerStatuses: [{name: app, state: *killed}]}}
- name: ready between two kills, after each of which it ends well
  subject:
    kind: Pod
    spec: {containers: [{name: app, livenessProbe: {tcpSocket: {port: 80}}}]}
    status:
      conditions: [{type: Ready, status: "True"}]
      containerStatuses:
        - {name: app, ready: true, restartCount: 2, state: {running: {startedAt: T+3590}}, lastState: {terminated: {exitCode: 0, startedAt: T+3550, finishedAt: T+3580}}}
  events: [{type: Normal, container: app, reason: Killing, last: T+3579, message: 'Container app failed liveness probe, will be restarted'}]
  want: 'Failed CrashLoop: container app: liveness probe failed (TCP port 80), so it was killed (exit code 0)'
