// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/text"
)

// ingressBackends fails an Ingress only for what no controller would serve.
var ingressBackends = check{
	name:   "ingress-backends",
	types:  []string{"ingresses.networking.k8s.io"},
	states: active,
	reads:  []*query{&services.query, &secrets.query, &otherEvents.query},
	run: func(s *subject, l lookup) *finding {
		ingress, f := decode[networkingv1.Ingress](s.content()), &finding{}
		for _, backend := range backendsOf(ingress) {
			service, p := services.get(l, backend.Name)
			if p == absent {
				f.fault(s.Owner != nil, "ServiceNotFound", missing("Service", backend.Name))
			} else if p == present && !hasPort(service, backend.Port) {
				ports := text.ListFunc(service.Ports, 5, func(p corev1.ServicePort) string { return strings.TrimPrefix(fmt.Sprint(p.Name, ":", p.Port), ":") })
				port := cmp.Or(backend.Port.Name, fmt.Sprint(backend.Port.Number))
				// ingress-nginx also takes a target port.
				isTarget := slices.ContainsFunc(service.Ports, func(p corev1.ServicePort) bool { return p.TargetPort.String() == port })
				f.fault(s.Owner != nil || isTarget, "PortNotFound", reference("Service", backend.Name,
					fmt.Sprintf("service %q has no port %s (it has %s)", backend.Name, port, ports)))
			}
		}
		f.addMissingCertificates(ingress, l)
		return f.orNil()
	},
}

// addMissingCertificates only warns, since controllers fall back to a default certificate or look in their own namespace.
// A Secret that cert-manager has been asked for is waited for.
func (f *finding) addMissingCertificates(ingress *networkingv1.Ingress, l lookup) {
	a, awaited := ingress.Annotations, false
	if cmp.Or(a["projectcontour.io/tls-cert-namespace"], ingress.Namespace) != ingress.Namespace {
		return
	}
	for _, tls := range ingress.Spec.TLS {
		switch {
		// Some controllers take NAMESPACE/NAME.
		case tls.SecretName == "" || strings.Contains(tls.SecretName, "/") || secrets.has(l, tls.SecretName) != absent:
		case a["cert-manager.io/issuer"] != "" || a["cert-manager.io/cluster-issuer"] != "" || a["kubernetes.io/tls-acme"] == "true":
			awaited = true
			f.add(verdict.Progressing, "TLSSecretNotFound", missing("Secret", tls.SecretName))
		default:
			f.fault(true, "TLSSecretNotFound", missing("Secret", tls.SecretName))
		}
	}
	if !awaited {
		return
	}
	// The Ingress's controller writes Events too, so only a Certificate's creation shows that a refusal is over.
	if e := newest(otherEvents, l, ingress.UID, func(e *event) bool { return e.warning || strings.HasSuffix(e.reason, "Certificate") }); e != nil && e.warning {
		f.message, f.evidence = e.after(f.message), append(f.evidence, e.evidence())
	}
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
