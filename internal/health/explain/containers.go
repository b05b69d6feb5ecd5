// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// container joins a container's status and its spec.
type container struct {
	*corev1.ContainerStatus
	spec *corev1.Container
	init bool
	// restarted is set if the pod is not Ready because of the last run, even if that ended with 0.
	restarted bool
}

// blamedContainer returns the container that the pod's own verdict is about.
func blamedContainer(s *subject) (container, bool) {
	p := s.pod()
	statuses, specs := statusesOf(p), slices.Concat(p.Spec.InitContainers, p.Spec.Containers)
	i := slices.IndexFunc(statuses, func(c corev1.ContainerStatus) bool { return c.Name == s.Own.Container })
	if i < 0 {
		return container{}, false
	}
	c := container{ContainerStatus: &statuses[i], spec: &corev1.Container{}, init: i < len(p.Status.InitContainerStatuses)}
	c.restarted = s.Own.Reason == verdict.ReasonRestarted || s.Own.Reason == verdict.ReasonCrashLoop
	if j := slices.IndexFunc(specs, func(spec corev1.Container) bool { return spec.Name == c.Name }); j >= 0 {
		c.spec = &specs[j]
	}
	return c, true
}

func statusesOf(p *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

func (c container) waitsFor(reasons ...string) bool {
	return c.State.Waiting != nil && slices.Contains(reasons, c.State.Waiting.Reason)
}

func (c container) says(message string) string {
	if c.init {
		return "init container " + c.Name + ": " + message
	}
	return "container " + c.Name + ": " + message
}

// blame returns a finding about the program in the container. Its cause includes the image and the command,
// so that two programs that fail alike get two rows. The Event may be nil.
func (c container) blame(s *subject, cause string, previous bool, e *event) *finding {
	f := &finding{cause: fmt.Sprintln(c.spec.Image, c.spec.Command, c.spec.Args, c.says(cause))}
	if e != nil {
		f.evidence = append(f.evidence, e.evidence())
	}
	f.evidence = append(f.evidence, health.Evidence{
		Source: health.FromContainer, Kind: "Pod", Name: s.Name, Container: c.Name, Previous: previous,
		Message: fmt.Sprintf("image %s, restart count %d", c.spec.Image, c.RestartCount),
	})
	return f
}

// failedRun returns the run that keeps the container from being ready, if one does.
func (c container) failedRun() *corev1.ContainerStateTerminated {
	ended, last := c.State.Terminated, c.LastTerminationState.Terminated
	switch {
	case ended != nil && ended.ExitCode != 0:
		return ended
	case c.waitsFor("CrashLoopBackOff", "RunContainerError", "PostStartHookError"):
		return last
	case c.State.Running != nil && last != nil && (last.ExitCode != 0 || c.restarted):
		return last
	}
	return nil
}

var crash = check{
	name:   "crash",
	types:  []string{"pods"},
	states: unready,
	reads:  []*query{&podEvents.query},
	run: func(s *subject, l lookup) *finding {
		c, ok := blamedContainer(s)
		if !ok || c.failedRun() == nil || s.Own.State == verdict.Progressing && c.State.Running != nil && !c.Ready && outlivedCrash(s, c, l) {
			return nil
		}
		run, previous := c.failedRun(), c.State.Terminated == nil
		if why, e := killedBy(s, c, run, l); why != "" {
			f := c.blame(s, why, previous, e)
			f.message = c.says(fmt.Sprintf("%s, so it was killed (exit code %d)", why, run.ExitCode))
			return f
		}
		// The pod's own message changes as the container ends, backs off and starts again.
		return c.blame(s, fmt.Sprintln(run.Reason, run.ExitCode, run.Message), previous, nil)
	},
}

// outlivedCrash reports whether a container that once crashed now keeps running, and fails a probe.
func outlivedCrash(s *subject, c container, l lookup) bool {
	run, e := c.failedRun(), failingProbe(s, c, l)
	return e != nil && e.last.Sub(c.State.Running.StartedAt.Time) > min(run.FinishedAt.Sub(run.StartedAt.Time)+10*time.Second, 5*time.Minute)
}

// killedBy names the probe or the hook for which the kubelet ended a run.
func killedBy(s *subject, c container, run *corev1.ContainerStateTerminated, l lookup) (string, *event) {
	hook := ptr.Deref(c.spec.Lifecycle, corev1.Lifecycle{}).PostStart
	if run.Reason == "OOMKilled" || c.spec.LivenessProbe == nil && c.spec.StartupProbe == nil && hook == nil {
		return "", nil
	}
	// The kubelet drops Events that repeat, so an older one still explains a run that a signal ended.
	signalled := run.ExitCode == 137 || run.ExitCode == 143
	kill := newest(podEvents, l, s.UID, func(e *event) bool {
		duringRun := !e.last.Before(run.StartedAt.Time) && !e.first.After(run.FinishedAt.Time)
		killing := e.reason == "FailedPostStartHook" || e.reason == "Killing" && strings.Contains(e.message, " probe")
		fatalProbe := probeOf(e) == "Liveness" || probeOf(e) == "Startup"
		return e.container == c.Name && (killing && (duringRun || signalled) || fatalProbe && duringRun && signalled)
	})
	switch {
	case kill == nil:
		return "", nil
	case kill.reason == "FailedPostStartHook" && hook != nil:
		return "postStart hook failed", kill
	}
	name := "Liveness"
	if strings.Contains(strings.ToLower(kill.message), "startup probe") {
		name = "Startup"
	}
	e := newest(podEvents, l, s.UID, func(e *event) bool { return e.container == c.Name && probeOf(e) == name })
	return c.probeFailure(name, e), cmp.Or(e, kill)
}

// probeOf returns the probe whose failure the Event reports.
func probeOf(e *event) string {
	if e.reason != "Unhealthy" {
		return ""
	}
	name, _, _ := strings.Cut(e.message, " probe ")
	return name
}

func (c container) probe(name string) *corev1.Probe {
	return map[string]*corev1.Probe{"Startup": c.spec.StartupProbe, "Liveness": c.spec.LivenessProbe, "Readiness": c.spec.ReadinessProbe}[name]
}

// awaitedProbe is the one that a running container has yet to pass.
func (c container) awaitedProbe() string {
	if c.spec.StartupProbe != nil && !ptr.Deref(c.Started, false) {
		return "Startup"
	}
	return "Readiness"
}

// failingProbe returns the last failure of the awaited probe in the present run.
func failingProbe(s *subject, c container, l lookup) *event {
	if c.probe(c.awaitedProbe()) == nil {
		return nil
	}
	return newest(podEvents, l, s.UID, func(e *event) bool {
		return e.container == c.Name && probeOf(e) == c.awaitedProbe() && !e.last.Before(c.State.Running.StartedAt.Time)
	})
}

// probeFailure adds what the probe asks for, since an error such as a status code does not say.
func (c container) probeFailure(name string, e *event) string {
	result := "failed"
	if e != nil {
		_, result, _ = strings.Cut(e.message, " probe ")
	}
	return strings.ToLower(name) + " probe " + strings.TrimRight(result, ": ") + verdict.ProbeTarget(c.probe(name))
}

// running is for a container that runs and is not ready: an init container that waits, or one whose probe fails.
var running = check{
	name:   "running",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Progressing},
	reads:  []*query{&podEvents.query},
	run: func(s *subject, l lookup) *finding {
		c, ok := blamedContainer(s)
		if !ok || c.State.Running == nil {
			return nil
		}
		e := failingProbe(s, c, l)
		if e == nil {
			return c.blame(s, s.Own.Message, false, nil)
		}
		why := c.probeFailure(c.awaitedProbe(), e)
		f := c.blame(s, why, false, e)
		f.reason, f.message = e.reason, c.says(why)
		return f
	},
}
