// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

type container struct {
	corev1.ContainerStatus
	init bool
}

// containersOf has the later init containers first, since sidecars are killed when a container that started after them fails.
func containersOf(o *object) []container {
	inits := lenient[[]container](o.Status["initContainerStatuses"])
	for i := range inits {
		inits[i].init = true
	}
	slices.Reverse(inits)
	return append(lenient[[]container](o.Status["containerStatuses"]), inits...)
}

// gravest returns the verdict on the first container that has failed, or else on the first that holds up the pod.
func gravest(o *object, containers []container) Verdict {
	v := Verdict{State: Unknown}
	for _, c := range containers {
		one := c.verdict(o)
		if gravity[one.State] <= gravity[v.State] {
			continue
		}
		v = one
		v.Container, v.Message = c.Name, join(": ", "container "+c.Name, one.Message)
		if c.init {
			v.Message = "init " + v.Message
		}
	}
	return v
}

func (c *container) verdict(o *object) Verdict {
	waiting, ended, last := c.State.Waiting, c.State.Terminated, c.LastTerminationState.Terminated
	switch {
	case c.isOnTrial(o):
		return c.betweenCrashes(o)
	case ended != nil && ended.ExitCode != 0:
		return c.exit(o, Failed, ended, "")
	case waiting != nil && waiting.Reason == "CrashLoopBackOff" && last != nil:
		if hasOwnReason(last) {
			return c.exit(o, Failed, last, "CrashLoopBackOff after ")
		}
		v := c.exit(o, Failed, last, "")
		v.Reason = waiting.Reason
		return v
	case waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		v := Verdict{State: Failed, Reason: waiting.Reason, Message: waiting.Message}
		v.Repairable = missesObject(waiting.Message)
		if strings.Contains(waiting.Reason, "Image") && !strings.Contains(waiting.Message, c.Image) {
			v.Message = join(": ", "image "+c.Image, v.Message)
		}
		return v
	case c.Ready || ended != nil:
	case last != nil && last.ExitCode != 0:
		return c.exit(o, Progressing, last, "restarted after ")
	case c.State.Running != nil:
		return c.running(o)
	case waiting != nil && waiting.Reason == "ContainerCreating":
		return Verdict{State: Progressing, Reason: waiting.Reason, Message: cmp.Or(waiting.Message, "it has not been created yet")}
	}
	return Verdict{State: Unknown}
}

// running tells what a container that runs, and is not ready, is waiting for.
func (c *container) running(o *object) Verdict {
	spec := c.spec(o)
	v := Verdict{State: Progressing, Reason: "ContainersNotReady", Message: "it is running, but not ready"}
	switch {
	case c.init && spec.RestartPolicy == nil:
		v.Reason, v.Message = "ContainersNotInitialized", "it has not finished"
	case spec.StartupProbe != nil && (c.Started == nil || !*c.Started):
		v.Message = "its startup probe has not passed" + ProbeTarget(spec.StartupProbe)
	case spec.ReadinessProbe != nil:
		v.Message = "its readiness probe has not passed" + ProbeTarget(spec.ReadinessProbe)
	}
	return v
}

// ProbeTarget says what a probe asks for, as a suffix to a message.
// It leaves out a command and a query, which can hold a password.
func ProbeTarget(p *corev1.Probe) string {
	switch {
	case p == nil:
	case p.HTTPGet != nil:
		path, _, _ := strings.Cut(p.HTTPGet.Path, "?")
		return fmt.Sprintf(" (GET %s on port %s)", cmp.Or(path, "/"), &p.HTTPGet.Port)
	case p.TCPSocket != nil:
		return fmt.Sprintf(" (TCP port %s)", &p.TCPSocket.Port)
	case p.GRPC != nil:
		return fmt.Sprintf(" (gRPC port %d)", p.GRPC.Port)
	}
	return ""
}

// hasOwnReason reports whether the reason for the end of a run, such as OOMKilled, says more than its exit code.
func hasOwnReason(run *corev1.ContainerStateTerminated) bool {
	return run.Reason != "" && run.Reason != "Error" && run.Reason != "Completed"
}

func (c *container) exit(o *object, state State, t *corev1.ContainerStateTerminated, prefix string) Verdict {
	message := fmt.Sprintf("%sexit code %d", prefix, t.ExitCode)
	if t.Reason == "OOMKilled" {
		if limit, ok := c.spec(o).Resources.Limits[corev1.ResourceMemory]; ok {
			message += ", with a memory limit of " + limit.String()
		}
	}
	return Verdict{State: state, Reason: cmp.Or(t.Reason, "Error"), Message: join(": ", message, strings.TrimSpace(t.Message))}
}

// containerSpec is what a verdict reads of a container's spec.
type containerSpec struct {
	Name                         string
	RestartPolicy                *string
	StartupProbe, ReadinessProbe *corev1.Probe
	Resources                    struct{ Limits corev1.ResourceList }
}

func (c *container) spec(o *object) containerSpec {
	spec := lenient[struct {
		Spec struct{ Containers, InitContainers []containerSpec }
	}](o.encoded).Spec
	for _, s := range append(spec.Containers, spec.InitContainers...) {
		if s.Name == c.Name {
			return s
		}
	}
	return containerSpec{}
}
