// Package transport has the HTTP and TLS plumbing that the adapters share.
package transport

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
)

// A Func is an [http.RoundTripper].
type Func func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f Func) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Client returns a client with an adapter's TLS and WrapTransport options on a
// copy of the default transport. Without either it is nil, for an SDK's own.
func Client(config *tls.Config, wrap func(http.RoundTripper) http.RoundTripper) *http.Client {
	if config == nil && wrap == nil {
		return nil
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	if base.TLSClientConfig = config.Clone(); wrap == nil {
		return &http.Client{Transport: base}
	}
	return &http.Client{Transport: wrap(base)}
}

// Trust returns a configuration whose only roots are the certificates in pem.
// Its error calls them by name.
func Trust(name string, pem []byte) (*tls.Config, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s has no PEM certificate", name)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// TrustFile is [Trust] for the file that a flag or variable names. Without a
// path, the roots are the system's.
func TrustFile(setting, path string) (*tls.Config, error) {
	if path == "" {
		return &tls.Config{}, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return Trust(setting+": "+path, pem)
}
