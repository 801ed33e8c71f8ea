// Package neutrontest simulates the parts of Keystone and Neutron that floating
// IPs need, for one project, on loopback. A contract test holds it to the
// behaviour of Keystone 22 and Neutron 21.
//
// The methods that arrange a [Server] panic on an argument that Neutron would
// refuse. They bypass faults and count as no request.
package neutrontest

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/netclaim/netclaim/simtest"
)

// What the simulator's Keystone accepts.
const (
	Region    = "RegionOne"
	Domain    = "Default"
	DomainID  = "default"
	Project   = "demo"
	ProjectID = "5d1c0a7e3b9f4c2a8e6d0b4f7a1c9e35"
	Username  = "alice"
	UserID    = "9b2e4d6f8a0c4e1f8d3b5a7c9e0f2a41"
	Password  = "simulated-password"

	CredentialID     = "3f7a9c1e5b2d4f608a4c6e8b0d2f4a17"
	CredentialName   = "netclaim"
	CredentialSecret = "simulated-secret"
)

// maxURL is the length beyond which Neutron's web server answers 414.
const maxURL = 8192

// Options configure a [Server].
type Options struct {
	// TLS serves HTTPS with a certificate of its own; see [simtest.Server.CACert].
	TLS bool
	// ClientCAs, with TLS, demands a client certificate that they have signed.
	ClientCAs *x509.CertPool
	// MaxPageSize is Neutron's pagination_max_limit. Zero means no limit.
	MaxPageSize int
	// NoPortDetails leaves out the fip-port-details extension.
	NoPortDetails bool
}

// A Server is a running simulator. It is safe for concurrent use.
type Server struct {
	// Server counts requests, takes faults, and must be closed. Its Logins are
	// Keystone's requests, and its Requests are Neutron's.
	simtest.Server

	opts Options
	mux  *http.ServeMux

	mu sync.Mutex
	state
	tokens map[string]bool
}

// NewServer starts a simulator with no networks and no quota. Close it when done.
func NewServer(opts Options) *Server {
	s := &Server{opts: opts, mux: http.NewServeMux(), state: newState(), tokens: map[string]bool{}}
	s.mux.HandleFunc("POST /identity/v3/auth/tokens", s.login)
	s.mux.HandleFunc("GET /network/{$}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"versions": []object{{"id": "v2.0", "status": "CURRENT"}}})
	})
	for pattern, handler := range map[string]func(*http.Request) (int, any){
		"GET networks": s.listNetworks, "GET subnets": s.listSubnets, "GET ports": s.listPorts, "GET floatingips": s.listAddresses,
		"POST floatingips": s.postAddress, "GET floatingips/{id}": s.getAddress, "PUT floatingips/{id}": s.putAddress, "DELETE floatingips/{id}": s.deleteAddress,
	} {
		s.mux.Handle(strings.Replace(pattern, " ", " /network/v2.0/", 1), s.authorized(handler))
	}
	simtest.Start(&s.Server, http.HandlerFunc(s.serve), simtest.Options{
		TLS: opts.TLS, ClientCAs: opts.ClientCAs,
		IsLogin: func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/identity") },
	})
	return s
}

// AuthURL returns Keystone's address.
func (s *Server) AuthURL() string { return s.URL + "/identity/v3" }

// NeutronURL returns Neutron's address, as Keystone's catalog has it.
func (s *Server) NeutronURL() string { return s.URL + "/network" }

// Environ returns the OS_* variables that log in to it, as NAME=value.
func (s *Server) Environ() []string {
	return []string{
		"OS_AUTH_URL=" + s.AuthURL(), "OS_REGION_NAME=" + Region, "OS_DOMAIN_NAME=" + Domain,
		"OS_PROJECT_NAME=" + Project, "OS_USERNAME=" + Username, "OS_PASSWORD=" + Password,
	}
}

// Getenv returns one of those variables. Pass it to neutron.FromEnv.
func (s *Server) Getenv(name string) string {
	for _, variable := range s.Environ() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Forbid is the [simtest.Fault] that answers as Neutron does when its policy
// forbids a request.
func Forbid(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	status, body := refuse(http.StatusForbidden, "PolicyNotAuthorized", "The policy does not allow %s on this resource.", r.Method).reply()
	reply(w, status, body)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if len(r.RequestURI) > maxURL {
		simtest.ErrorPage(w, http.StatusRequestURITooLong)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) authorized(handler func(*http.Request) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body) // a slow client must not hold the lock; a cut body is refused as malformed
		r.Body = io.NopCloser(bytes.NewReader(sent))
		s.mu.Lock()
		status, body := http.StatusUnauthorized, any(unauthorized)
		if s.tokens[r.Header.Get("X-Auth-Token")] {
			status, body = handler(r)
		}
		s.mu.Unlock()
		reply(w, status, body)
	}
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	if w.WriteHeader(status); body != nil {
		_ = json.NewEncoder(w).Encode(body) // the client may have gone
	}
}

// A refusal is an error in Neutron's format.
type refusal struct {
	status        int
	kind, message string
}

func refuse(status int, kind, format string, args ...any) *refusal {
	return &refusal{status, kind, fmt.Sprintf(format, args...)}
}

func (e *refusal) reply() (int, any) {
	return e.status, object{"NeutronError": object{"type": e.kind, "message": e.message, "detail": ""}}
}

func (e *refusal) must() {
	if e != nil {
		panic("neutrontest: " + e.message)
	}
}
