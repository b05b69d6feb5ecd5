// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/text"
)

// add records a broken reference. The first gives the state and the reason.
func (f *finding) add(state verdict.State, reason string, e health.Evidence) {
	if !slices.Contains(f.evidence, e) {
		f.state, f.reason = cmp.Or(f.state, state), cmp.Or(f.reason, reason)
		f.message, f.evidence = strings.TrimPrefix(f.message+"; "+e.Message, "; "), append(f.evidence, e)
	}
}

func (f *finding) orNil() *finding {
	if len(f.evidence) == 0 {
		return nil
	}
	return f
}

func missing(kind, name string) health.Evidence {
	return reference(kind, name, fmt.Sprintf("%s %q not found", strings.ToLower(kind), name))
}

var ingressBackends = check{
	name:   "ingress-backends",
	types:  []string{"ingresses.networking.k8s.io"},
	states: active,
	reads:  []*query{&services.query, &secrets.query},
	run: func(s *subject, l lookup) *finding {
		ingress, f := decode[networkingv1.Ingress](s.content()), &finding{}
		for _, backend := range backendsOf(ingress) {
			service, p := services.get(l, backend.Name)
			if p == absent {
				f.add(verdict.Failed, "ServiceNotFound", missing("Service", backend.Name))
			} else if p == present && !hasPort(service, backend.Port) {
				ports := text.ListFunc(service.Ports, 5, func(p corev1.ServicePort) string { return strings.TrimPrefix(fmt.Sprint(p.Name, ":", p.Port), ":") })
				f.add(verdict.Failed, "PortNotFound", reference("Service", backend.Name,
					fmt.Sprintf("service %q has no port %s (it has %s)", backend.Name, cmp.Or(backend.Port.Name, fmt.Sprint(backend.Port.Number)), ports)))
			}
		}
		state := verdict.Failed
		if a := ingress.Annotations; cmp.Or(a["cert-manager.io/issuer"], a["cert-manager.io/cluster-issuer"], a["kubernetes.io/tls-acme"]) != "" {
			state = verdict.Progressing // The certificate has yet to be issued.
		}
		for _, tls := range ingress.Spec.TLS {
			// Some controllers take NAMESPACE/NAME.
			if tls.SecretName != "" && !strings.Contains(tls.SecretName, "/") && secrets.has(l, tls.SecretName) == absent {
				f.add(state, "TLSSecretNotFound", missing("Secret", tls.SecretName))
			}
		}
		return f.orNil()
	},
}

func backendsOf(ingress *networkingv1.Ingress) (backends []*networkingv1.IngressServiceBackend) {
	if b := ingress.Spec.DefaultBackend; b != nil {
		backends = append(backends, b.Service)
	}
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				backends = append(backends, path.Backend.Service)
			}
		}
	}
	// With this port, AWS's controller takes the name for that of an annotation.
	return slices.DeleteFunc(backends, func(b *networkingv1.IngressServiceBackend) bool { return b == nil || b.Port.Name == "use-annotation" })
}

func hasPort(service *corev1.ServiceSpec, port networkingv1.ServiceBackendPort) bool {
	// An ExternalName Service need not declare its ports.
	return service.Type == corev1.ServiceTypeExternalName && port.Name == "" ||
		slices.ContainsFunc(service.Ports, func(p corev1.ServicePort) bool {
			return p.Port == port.Number || port.Name != "" && p.Name == port.Name
		})
}

// ingressClass only explains a missing address, since many controllers serve a class that has no object.
var ingressClass = check{
	name:   "ingress-class",
	types:  []string{"ingresses.networking.k8s.io"},
	states: []verdict.State{verdict.Progressing},
	reads:  []*query{&ingressClasses.query},
	run: func(s *subject, l lookup) *finding {
		class := decode[networkingv1.Ingress](s.content()).Spec.IngressClassName
		if class == nil || ingressClasses.has(l, *class) != absent {
			return nil
		}
		e := missing("IngressClass", *class)
		return &finding{message: e.Message, evidence: []health.Evidence{e}}
	},
}

var serviceSelector = check{
	name:   "service-selector",
	types:  []string{"services"},
	states: active,
	when: func(s *subject) bool {
		spec := decode[corev1.Service](s.content()).Spec
		return len(spec.Selector) > 0 && spec.Type != corev1.ServiceTypeExternalName
	},
	reads: []*query{
		&servedPorts.query, &livePods.query, &deployments.query, &statefulSets.query, &daemonSets.query,
		&replicaSets.query, &replicationControllers.query, &cronJobs.query, &jobs.query,
	},
	run: func(s *subject, l lookup) *finding {
		spec := decode[corev1.Service](s.content()).Spec
		// EndpointSlices are far smaller than pods, and settle it for nearly every Service.
		served, p := servedPorts.all(l, s.Name)
		ports := slices.Concat(served...)
		if p == present && !slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return !slices.Contains(ports, p.Name) }) {
			return nil
		}
		pods, p := livePods.all(l, everything)
		if p == unreadable {
			return nil
		}
		selector := labels.SelectorFromValidatedSet(spec.Selector)
		pods = slices.DeleteFunc(slices.Clone(pods), func(p *livePod) bool { return !selector.Matches(p.labels) })
		if len(pods) == 0 {
			return selectsNoPod(spec.Selector, l)
		}
		return missingTargetPorts(spec.Ports, pods)
	},
}

// missingTargetPorts looks only at names, since a container can listen on a number that it does not declare.
func missingTargetPorts(ports []corev1.ServicePort, pods []*livePod) *finding {
	declared := sets.New[string]()
	nameOf := func(name string, protocol corev1.Protocol) string {
		return strings.TrimSuffix(name+"/"+string(cmp.Or(protocol, corev1.ProtocolTCP)), "/TCP")
	}
	for _, pod := range pods {
		for _, port := range pod.ports {
			declared.Insert(nameOf(cmp.Or(port.Name, fmt.Sprint(port.ContainerPort)), port.Protocol))
		}
	}
	f := &finding{}
	for _, port := range ports {
		if name := nameOf(port.TargetPort.StrVal, port.Protocol); port.TargetPort.Type == intstr.String && !declared.Has(name) {
			f.add(verdict.Failed, "TargetPortNotFound", reference("Pod", "",
				fmt.Sprintf("no selected pod has a port named %q (they have %s)", name, text.List(sets.List(declared), 5))))
		}
	}
	return f.orNil()
}

// selectsNoPod tells a wrong selector from a workload that has no pods just now.
func selectsNoPod(selector labels.Set, l lookup) *finding {
	var idle bool
	for _, from := range []*index[*workload]{deployments, statefulSets, daemonSets, replicaSets, replicationControllers, cronJobs, jobs} {
		all, p := from.all(l, everything)
		// What cannot be read may hold a workload that is scaled to zero.
		idle = idle || p == unreadable
		for _, w := range all {
			// A Deployment keeps old ReplicaSets, with the labels that its pods once had.
			if w.ownerKind == "Deployment" && selector[appsv1.DefaultDeploymentUniqueLabelKey] == "" {
				continue
			}
			matches, wanted := w.selectedBy(selector)
			if matches && wanted {
				e := reference(from.member.Kind, w.name, fmt.Sprintf("%s %q has no pod with the labels %s yet", strings.ToLower(from.member.Kind), w.name, selector))
				return &finding{state: verdict.Progressing, reason: "NoPods", message: e.Message, evidence: []health.Evidence{e}}
			}
			idle = idle || matches
		}
		if idle && p != unreadable {
			break
		}
	}
	if idle {
		return nil
	}
	e := reference("Pod", "", fmt.Sprintf("its selector %s matches no pod", selector))
	return &finding{state: verdict.Failed, reason: "NoPods", message: e.Message, evidence: []health.Evidence{e}}
}

// selectedBy reports whether the selector would match pods of the workload, and whether any such pod should be running.
func (w *workload) selectedBy(selector labels.Set) (matches, wanted bool) {
	selector, wanted = maps.Clone(selector), w.wanted > 0
	// A StatefulSet adds these labels to those of its template.
	ordinal, ofOne := strings.CutPrefix(selector[appsv1.StatefulSetPodNameLabel], w.name+"-")
	if n, err := strconv.Atoi(cmp.Or(ordinal, selector[appsv1.PodIndexLabel])); err == nil && (ofOne || ordinal == "") {
		delete(selector, appsv1.StatefulSetPodNameLabel)
		delete(selector, appsv1.PodIndexLabel)
		wanted = n < w.wanted
	}
	return labels.SelectorFromValidatedSet(selector).Matches(w.podLabels), wanted
}
