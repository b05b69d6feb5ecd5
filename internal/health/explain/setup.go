// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// podSetup is for a pod that waits for its volumes, its sandbox or an image.
var podSetup = check{
	name:   "pod-setup",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Progressing},
	when: func(s *subject) bool {
		return slices.ContainsFunc(statusesOf(s.pod()), func(c corev1.ContainerStatus) bool { return c.State.Waiting != nil })
	},
	reads: []*query{&configMaps.query, &secrets.query, &configMapKeys.query, &podEvents.query},
	run: func(s *subject, l lookup) *finding {
		p := s.pod()
		// The sandbox comes after the volumes, and the containers after the sandbox.
		hasSandbox := conditionOf(p, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue ||
			slices.ContainsFunc(statusesOf(p), func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
		volumes := configVolumes(p)
		if !hasSandbox {
			f := &finding{}
			for _, v := range volumes {
				if !v.optional && v.from.has(l, v.name) == absent {
					f.add("", "FailedMount", missing(v.from.member.Kind, v.name))
				}
			}
			if f.orNil() != nil {
				return f
			}
		}
		// Each step is repeated until it succeeds, so the last Event is about the step that the pod has reached.
		e := newest(podEvents, l, s.UID, func(e *event) bool {
			return e.reason == "Pulling" && isWaiting(p, e.container) || !hasSandbox && slices.Contains(setupReasons, e.reason)
		})
		// The kubelet's summary of its volumes comes between the errors that say why.
		if e != nil && strings.HasPrefix(e.message, "Unable to attach or mount volumes") && strings.Contains(e.message, "unmounted volumes=") {
			e = cmp.Or(newest(podEvents, l, s.UID, func(e *event) bool { return isVolumeError(e) && !mountIsRepaired(e, volumes, l) }), e)
		}
		if e == nil || e.reason == "SuccessfulAttachVolume" || mountIsRepaired(e, volumes, l) {
			return nil
		}
		f := e.finding()
		if v, _, ok := missingKey(e, volumes); ok {
			f.message += fmt.Sprintf(" (%s %q)", strings.ToLower(v.from.member.Kind), v.name)
		}
		return f
	},
}

var setupReasons = []string{
	"FailedAttachVolume", "SuccessfulAttachVolume", "FailedMount", "FailedMapVolume", "FailedPrepareDynamicResources",
	"NetworkNotReady", "FailedCreatePodContainer", "FailedCreatePodSandBox",
}

func isWaiting(p *corev1.Pod, name string) bool {
	return slices.ContainsFunc(statusesOf(p), func(c corev1.ContainerStatus) bool { return c.Name == name && c.State.Waiting != nil })
}

func isVolumeError(e *event) bool {
	return e.reason == "FailedAttachVolume" || e.reason == "FailedMapVolume" || strings.HasPrefix(e.message, "MountVolume.")
}

// configVolume is a ConfigMap or a Secret that a volume is made from.
type configVolume struct {
	volume, name string
	from         *index[struct{}]
	items        []corev1.KeyToPath
	optional     bool
}

// configVolumes leaves out the volumes that no container mounts, as the kubelet does.
func configVolumes(p *corev1.Pod) (found []configVolume) {
	for _, v := range p.Spec.Volumes {
		if !slices.ContainsFunc(slices.Concat(p.Spec.InitContainers, p.Spec.Containers), func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == v.Name })
		}) {
			continue
		}
		add := func(from *index[struct{}], name string, items []corev1.KeyToPath, optional *bool) {
			// Kubernetes gives every pod these two, so their absence is left to the Events.
			byDefault := name == "kube-root-ca.crt" || name == "openshift-service-ca.crt"
			found = append(found, configVolume{v.Name, name, from, items, byDefault || ptr.Deref(optional, false)})
		}
		if m := v.ConfigMap; m != nil {
			add(configMaps, m.Name, m.Items, m.Optional)
		}
		if s := v.Secret; s != nil {
			add(secrets, s.SecretName, s.Items, s.Optional)
		}
		for _, part := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if m := part.ConfigMap; m != nil {
				add(configMaps, m.Name, m.Items, m.Optional)
			}
			if s := part.Secret; s != nil {
				add(secrets, s.Name, s.Items, s.Optional)
			}
		}
	}
	return found
}

var noSuchKey = regexp.MustCompile(`for volume "([^"]+)".*non-existent \w+ key: ([\w.-]+)`)

// missingKey finds the object that lacks a key, which the kubelet does not name.
func missingKey(e *event, volumes []configVolume) (v configVolume, key string, ok bool) {
	if m := noSuchKey.FindStringSubmatch(e.message); m != nil {
		for _, v := range volumes {
			if v.volume == m[1] && slices.ContainsFunc(v.items, func(item corev1.KeyToPath) bool { return item.Key == m[2] }) {
				return v, m[2], true
			}
		}
	}
	return configVolume{}, "", false
}

func mountIsRepaired(e *event, volumes []configVolume, l lookup) bool {
	if v, key, ok := missingKey(e, volumes); ok && v.from == configMaps {
		keys, _ := configMapKeys.get(l, v.name)
		return slices.Contains(keys, key)
	}
	// A storage driver's own Secret can be in another namespace.
	m := notFound.FindStringSubmatch(e.message)
	return m != nil && slices.ContainsFunc(volumes, func(v configVolume) bool { return v.name == m[2] }) && missingNowExists(l, e.message)
}

var imagePull = check{
	name:   "image-pull",
	types:  []string{"pods"},
	states: unready,
	reads:  []*query{&podEvents.query, &secrets.query},
	run: func(s *subject, l lookup) *finding {
		c, ok := blamedContainer(s)
		if !ok || !c.waitsFor("ErrImagePull", "ImagePullBackOff") {
			return nil
		}
		f, image := &finding{}, cmp.Or(c.spec.Image, c.Image)
		why := pullError(c.State.Waiting.Message)
		// An older kubelet only says that it backs off.
		if why == "" {
			if e := newest(podEvents, l, s.UID, func(e *event) bool {
				return strings.HasPrefix(e.message, fmt.Sprintf("Failed to pull image %q", image))
			}); e != nil {
				why, f.evidence = pullError(e.message), []health.Evidence{e.evidence()}
			}
		}
		f.cause = strings.TrimSuffix(fmt.Sprintf("cannot pull %s: %s", image, why), ": ")
		for _, secret := range s.pod().Spec.ImagePullSecrets {
			if secret.Name != "" && secrets.has(l, secret.Name) == absent {
				e := missing("Secret", secret.Name)
				f.cause, f.evidence = f.cause+"; pull "+e.Message, append(f.evidence, e)
			}
		}
		f.message = c.says(f.cause)
		return f
	},
}

// pullWrappers matches the layers of the kubelet and the runtime, each of which repeats the image.
var pullWrappers = regexp.MustCompile(`^(?:(?:Back-off pulling image|[Ff]ailed to (?:pull|pull and unpack) image|failed to resolve (?:reference|image)) "[^"]*"(?:: |$)|` +
	`ErrImagePull: |rpc error: code = \w+ desc = |failed to do request: )+`)

func pullError(message string) string { return message[len(pullWrappers.FindString(message)):] }

// containerConfig adds nothing to the kubelet's message, but lets containers of any name share a cause.
var containerConfig = check{
	name:   "container-config",
	types:  []string{"pods"},
	states: unready,
	run: func(s *subject, _ lookup) *finding {
		c, ok := blamedContainer(s)
		if !ok || !c.waitsFor("CreateContainerConfigError", "InvalidImageName", "ErrImageNeverPull") {
			return nil
		}
		return &finding{cause: c.State.Waiting.Message}
	},
}
