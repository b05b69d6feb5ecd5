// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

// Names that the manifests use.
const (
	Namespace   = "kube-categories"
	ServiceHost = "kube-categories.kube-categories.svc"
	APIService  = "v1alpha1.kube-categories.dev"
	APIPath     = "/apis/kube-categories.dev/v1alpha1"
)

// Server is a running kube-categories-apiserver.
type Server struct {
	*Process
	Port int
	// Admin reaches the server directly, not through the aggregator.
	Admin *http.Client

	config *rest.Config
}

// Install applies the shipped namespace, ServiceAccount, RBAC and Service, and
// returns the ServiceAccount.
func (c *Cluster) Install(ctx context.Context) (*User, error) {
	args := []string{"apply", "--server-side"}
	for _, name := range []string{"namespace", "serviceaccount", "rbac", "service"} {
		args = append(args, "-f", Path("artifacts/manifests/"+name+".yaml"))
	}
	if _, err := c.Admin.Kubectl(ctx, args...); err != nil {
		return nil, err
	}
	return c.ServiceAccount(ctx, Namespace, "kube-categories")
}

// Register applies the shipped APIService, and routes it to a local port.
func (c *Cluster) Register(ctx context.Context, port int) error {
	if err := c.RouteServiceLocally(ctx); err != nil {
		return err
	}
	patch := fmt.Sprintf(`{"spec":{"caBundle":%q,"service":{"port":%d}}}`, base64.StdEncoding.EncodeToString(c.CA.PEM), port)
	manifest, err := c.Admin.Kubectl(ctx, "patch", "--local", "-f", Path("artifacts/manifests/apiservice.yaml"), "--type=merge", "-p", patch, "-o", "json")
	if err != nil {
		return err
	}
	return c.Apply(ctx, manifest)
}

// RouteServiceLocally points our Service at this machine, since no pod runs.
func (c *Cluster) RouteServiceLocally(ctx context.Context) error {
	_, err := c.Admin.Kubectl(ctx, "-n", Namespace, "patch", "service", "kube-categories", "--type=merge",
		"-p", `{"spec":{"type":"ExternalName","externalName":"localhost"}}`)
	return err
}

// Apply applies a manifest as the admin.
func (c *Cluster) Apply(ctx context.Context, manifest string) error {
	_, err := c.Admin.Kubectl(ctx, "apply", "--server-side", "-f", c.WriteFile([]byte(manifest)))
	return err
}

// WaitForAPI waits until the aggregator serves our API and lists it in discovery.
func (c *Cluster) WaitForAPI(ctx context.Context) error {
	return Eventually(ctx, func() error {
		if _, err := c.Admin.Get(ctx, APIPath+"/categorymemberships/all"); err != nil {
			return err
		}
		_, err := c.Admin.Get(ctx, APIPath+"/resourcememberships/categorymemberships.kube-categories.dev")
		return err
	})
}

// Serve installs kube-categories with one replica and waits until it answers.
func (c *Cluster) Serve(ctx context.Context, flags ...string) (*Server, error) {
	account, err := c.Install(ctx)
	if err != nil {
		return nil, err
	}
	s, err := c.StartServer(account, FreePort(), flags...)
	if err != nil {
		return nil, err
	}
	if err := s.WaitReady(ctx); err != nil {
		return nil, err
	}
	if err := c.Register(ctx, s.Port); err != nil {
		return nil, err
	}
	return s, c.WaitForAPI(ctx)
}

// StartServer starts a replica with a certificate from the cluster's CA, and does not wait for it.
func (c *Cluster) StartServer(account *User, port int, flags ...string) (*Server, error) {
	pair := c.CA.Serving(ServiceHost, year)
	return c.startServer(account, port, c.CA.PEM,
		append([]string{"--tls-cert-file=" + c.WriteFile(pair.Cert), "--tls-private-key-file=" + c.WriteFile(pair.Key)}, flags...))
}

func (c *Cluster) startServer(account *User, port int, caBundle []byte, flags []string) (*Server, error) {
	local := []string{"--kubeconfig=" + account.Kubeconfig, "--bind-address=127.0.0.1", "--secure-port=" + strconv.Itoa(port)}
	p, err := c.start(c.Program("kube-categories-apiserver"), slices.Concat(flags, local)...)
	if err != nil {
		return nil, err
	}
	return c.AsServer(p, port, caBundle), nil
}

// AsServer treats p as a replica that listens on port.
func (c *Cluster) AsServer(p *Process, port int, caBundle []byte) *Server {
	config := rest.CopyConfig(c.Admin.Config)
	config.CAData, config.ServerName = caBundle, ServiceHost
	return &Server{Process: p, Port: port, Admin: must(rest.HTTPClientFor(config)), config: config}
}

// URL returns the replica's own address for a path.
func (s *Server) URL(path string) string { return "https://" + address(s.Port) + path }

// Get requests a path of the replica as the admin, and wants a 200.
func (s *Server) Get(ctx context.Context, path string) ([]byte, error) {
	return getOK(ctx, s.Admin, s.URL(path))
}

// WaitReady waits until /readyz passes.
func (s *Server) WaitReady(ctx context.Context) error { return s.waitFor(ctx, "/readyz") }

func (s *Server) waitFor(ctx context.Context, path string) error {
	anonymous := must(rest.HTTPClientFor(rest.AnonymousClientConfig(s.config))) // As the kubelet is.
	return s.waitUntil(ctx, func() error {
		_, err := getOK(ctx, anonymous, s.URL(path))
		return err
	})
}

// ServedExpiry returns when the certificate on a new connection expires.
func (s *Server) ServedExpiry(ctx context.Context) (time.Time, error) {
	conn, err := (&tls.Dialer{Config: must(rest.TLSConfigFor(s.config))}).DialContext(ctx, "tcp", address(s.Port))
	if err != nil {
		return time.Time{}, err
	}
	return conn.(*tls.Conn).ConnectionState().PeerCertificates[0].NotAfter, conn.Close()
}

// Metric returns the sum of the series that begin with prefix.
func (s *Server) Metric(ctx context.Context, prefix string) (float64, error) {
	page, err := s.Get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	sum, found := 0.0, false
	for line := range bytes.Lines(page) {
		if fields := strings.Fields(string(line)); bytes.HasPrefix(line, []byte(prefix)) {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			if err != nil {
				return 0, err
			}
			sum, found = sum+value, true
		}
	}
	if !found {
		return 0, fmt.Errorf("no metric begins with %s", prefix)
	}
	return sum, nil
}
