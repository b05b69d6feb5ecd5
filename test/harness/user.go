// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kube-categories/kube-categories/pkg/generated/clientset/versioned"
)

// User is an identity with clients that act as it.
type User struct {
	Kubeconfig string
	Config     *rest.Config
	HTTP       *http.Client
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface
	Client     versioned.Interface

	cluster *Cluster
}

// NewUser returns a user with no grants but those of its groups.
func (c *Cluster) NewUser(name string, groups ...string) *User {
	pair := c.CA.client(name, groups...)
	return c.newUser(&clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})
}

// ServiceAccount returns an existing ServiceAccount as a user.
func (c *Cluster) ServiceAccount(ctx context.Context, namespace, name string) (*User, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(year.Seconds()))}}
	token, err := c.Admin.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return c.newUser(&clientcmdapi.AuthInfo{Token: token.Status.Token}), nil
}

func (c *Cluster) newUser(credentials *clientcmdapi.AuthInfo) *User {
	const name = "kube-categories"
	kubeconfig := must(clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + address(c.port), CertificateAuthorityData: c.CA.PEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: credentials},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}))
	config := must(clientcmd.RESTConfigFromKubeConfig(kubeconfig))
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return &User{
		Kubeconfig: c.WriteFile(kubeconfig),
		Config:     config,
		HTTP:       must(rest.HTTPClientFor(config)),
		Kube:       kubernetes.NewForConfigOrDie(config),
		Dynamic:    dynamic.NewForConfigOrDie(config),
		Client:     versioned.NewForConfigOrDie(config),
		cluster:    c,
	}
}

// Command prepares a program to run as the user. It gets a new home directory,
// so kubectl has no cache and cannot find the real user's kubeconfig.
func (u *User) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	c := u.cluster
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{
		"HOME=" + must(os.MkdirTemp(c.Dir, "home-")),
		"KUBECONFIG=" + u.Kubeconfig,
		"PATH=" + strings.Join([]string{c.programs, c.controlPlane, os.Getenv("PATH")}, string(os.PathListSeparator)),
		"GORACE=atexit_sleep_ms=0",
	}
	return cmd
}

// KubectlCommand prepares kubectl, with our plugin on its path.
func (u *User) KubectlCommand(ctx context.Context, args ...string) *exec.Cmd {
	return u.Command(ctx, u.cluster.Program("kubectl"), args...)
}

// Kubectl runs kubectl and returns its standard output.
func (u *User) Kubectl(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := u.KubectlCommand(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), nil
}

// Get requests a path of the main server, once, and wants a 200.
func (u *User) Get(ctx context.Context, path string) ([]byte, error) {
	return getOK(ctx, u.HTTP, u.Config.Host+path)
}

// Response is an HTTP response, read whole.
type Response struct {
	Code   int
	Header http.Header
	Body   []byte
}

// Do makes one request. Unlike client-go it never retries, so it hides no failure.
func Do(ctx context.Context, client *http.Client, method, url string, header http.Header) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, http.NoBody)
	if err != nil {
		return Response{}, err
	}
	if header != nil {
		req.Header = header
	}
	resp, err := client.Do(req)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return Response{Code: resp.StatusCode, Header: resp.Header, Body: body}, err
}

func getOK(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	resp, err := Do(ctx, client, http.MethodGet, url, nil)
	if err == nil && resp.Code != http.StatusOK {
		err = fmt.Errorf("GET %s: %d: %.1000s", url, resp.Code, resp.Body)
	}
	return resp.Body, err
}
