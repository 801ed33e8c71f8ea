package redfish

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	root           = "/redfish/v1"
	sessionService = root + "/SessionService"
	sessionsPath   = sessionService + "/Sessions"
)

// Serve answers tenants over TLS until ctx ends, and then closes the listener
// and the proxy. The configuration must have a certificate.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener, config *tls.Config) error {
	defer p.Close()
	defer listener.Close()
	server := &http.Server{
		Handler: p, TLSConfig: config, MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 2 * callTimeout, IdleTimeout: 2 * time.Minute,
		// Anyone could fill the log with failed handshakes.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ServeHTTP answers one request of a tenant's.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Odata-Version"] = []string{"4.0"}
	if refusal := p.serve(w, r); refusal != nil {
		refusal.write(w)
	}
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) *refusal {
	path := strings.TrimSuffix(r.URL.Path, "/")
	switch {
	case path == "/redfish" && reads(r):
		return answer(w, http.StatusOK, object{"v1": root + "/"})
	case path == root && reads(r):
		return answer(w, http.StatusOK, serviceRoot)
	case path == sessionsPath && r.Method == http.MethodPost:
		return p.login(w, r)
	}
	l, refusal := p.authenticate(r)
	switch {
	case refusal != nil:
		return refusal
	case !plain(path, r.URL.RawPath):
		return forbidden
	case within(path, sessionService):
		return p.serveSessions(w, r, l, path)
	}
	return l.serve(w, r, path)
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// within compares whole segments.
func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '/')
}
