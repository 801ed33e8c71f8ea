// Package simtest is what the HTTP simulators have in common: a loopback
// [Server] that counts requests, and the faults to put in its way.
//
// The servers of netboxtest, neutrontest, redfishtest and egresstest each embed
// a Server, so they are all counted, faulted and closed alike. With [Start] it
// does the same for a simulator of your own.
package simtest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// Options configure a [Server]. The zero value serves plain HTTP.
type Options struct {
	// TLS serves HTTPS, with the certificate in [Server.CACert].
	TLS bool
	// ClientCAs, with TLS, demands a client certificate that they have signed.
	ClientCAs *x509.CertPool
	// IsLogin, if set, picks the requests that count as [Server.Logins].
	IsLogin func(*http.Request) bool
}

// A Server is the HTTP side of a simulator. It is safe for concurrent use.
type Server struct {
	// URL is the scheme, host and port.
	URL string
	// CACert is the server's certificate in PEM, if it serves HTTPS.
	CACert []byte

	http                                  *httptest.Server
	fault                                 atomic.Pointer[Fault]
	requests, writes, logins, connections atomic.Int64
}

// Start has s, which must be new, pass its requests to simulator. That may read
// s.URL, which is set before the first request. Call [Server.Close] when done.
func Start(s *Server, simulator http.Handler, opts Options) {
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if opts.IsLogin != nil && opts.IsLogin(r) {
			s.logins.Add(1)
		} else if s.requests.Add(1); r.Method != http.MethodGet {
			s.writes.Add(1)
		}
		if fault := s.fault.Load(); fault != nil && *fault != nil {
			(*fault)(w, r, simulator)
		} else {
			simulator.ServeHTTP(w, r)
		}
	}))
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	if !opts.TLS {
		s.URL = "http://" + s.http.Listener.Addr().String()
		s.http.Start()
		return
	}
	if opts.ClientCAs != nil {
		s.http.TLS = &tls.Config{ClientCAs: opts.ClientCAs, ClientAuth: tls.RequireAndVerifyClientCert}
	}
	s.URL = "https://" + s.http.Listener.Addr().String()
	s.http.StartTLS()
	s.CACert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw})
}

// Close stops the server, and ends requests that hang.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Client returns an HTTP client that trusts the server.
func (s *Server) Client() *http.Client { return s.http.Client() }

// TLSConfig returns what makes an adapter trust the server, for the TLS field
// of its Options. It is nil for plain HTTP.
func (s *Server) TLSConfig() *tls.Config {
	if s.CACert == nil {
		return nil
	}
	roots := x509.NewCertPool()
	roots.AddCert(s.http.Certificate())
	return &tls.Config{RootCAs: roots}
}

// SetFault sends every later request through f. Nil removes the fault.
func (s *Server) SetFault(f Fault) { s.fault.Store(&f) }

// Requests returns how many requests other than logins have arrived, whatever
// became of them.
func (s *Server) Requests() int { return int(s.requests.Load()) }

// Writes returns how many of the [Server.Requests] were not GETs.
func (s *Server) Writes() int { return int(s.writes.Load()) }

// Logins returns how many requests to log in have arrived.
func (s *Server) Logins() int { return int(s.logins.Load()) }

// Connections returns how many connections clients have opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }
