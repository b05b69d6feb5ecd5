// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// CA issues throwaway certificates. Its operations fail only through a bug, so they panic.
type CA struct {
	PEM  []byte
	cert *x509.Certificate
	key  *rsa.PrivateKey
}

// KeyPair is a certificate and its key, as PEM.
type KeyPair struct {
	Cert, Key []byte
}

// NewCA returns a new self-signed CA. Its key is RSA, like kubeadm's, since
// servers check a client's certificate on each request and that shows in benchmarks.
func NewCA(name string) *CA {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	cert := must(certutil.NewSelfSignedCACert(certutil.Config{CommonName: name, NotBefore: time.Now().Add(-time.Hour)}, key))
	return &CA{PEM: must(certutil.EncodeCertificates(cert)), cert: cert, key: key}
}

// Serving issues a certificate for host and for 127.0.0.1.
func (ca *CA) Serving(host string, validity time.Duration) KeyPair {
	return ca.issue(&x509.Certificate{
		DNSNames:    []string{host},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, validity)
}

func (ca *CA) client(user string, groups ...string) KeyPair {
	return ca.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, year)
}

func (ca *CA) issue(template *x509.Certificate, validity time.Duration) KeyPair {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(validity)
	template.KeyUsage = x509.KeyUsageDigitalSignature
	cert := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, ca.cert, key.Public(), ca.key))))
	return KeyPair{Cert: must(certutil.EncodeCertificates(cert)), Key: must(keyutil.MarshalPrivateKeyToPEM(key))}
}

func (p KeyPair) tlsConfig() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(p.Cert, p.Key))}, MinVersion: tls.VersionTLS12}
}

const year = 365 * 24 * time.Hour

func must[T any](v T, err error) T {
	utilruntime.Must(err)
	return v
}
