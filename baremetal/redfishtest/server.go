// Package redfishtest is a stateful Redfish BMC on loopback, for tests. It has
// systems with power, boot override and virtual media, and their managers and
// chassis. It never fetches an image.
//
// Like a real BMC, it offers more than a tenant should reach: accounts, BIOS
// settings, a manager reset, and its own address in the manager.
package redfishtest

import (
	"cmp"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"

	"github.com/netclaim/netclaim/baremetal"
)

// The credentials that a new Server accepts.
const (
	Username = "bmc-admin"
	Password = "real-BMC-password"
)

// Options pick among the ways in which BMCs differ.
type Options struct {
	// Systems is how many there are, with ids from "1". Zero means one.
	Systems int
	// SharedManager has manager 1 serve all systems. Otherwise each has a
	// manager with its own id.
	SharedManager bool
	// MediaOnSystem puts virtual media under the system, not the manager.
	MediaOnSystem bool
	// NoMediaActions has media changed by PATCH alone.
	NoMediaActions bool
	// SettingsObject has the boot override changed at the system's Settings alone.
	SettingsObject bool
	// AbsoluteLinks puts the scheme and host into every link.
	AbsoluteLinks bool
	// Tasks answers a reset with 202 and a task.
	Tasks bool
	// NoSessions leaves only Basic authentication.
	NoSessions bool
	// PlainHTTP turns TLS off.
	PlainHTTP bool
}

// A System is one machine's state. The zero value is off, with no override and
// no media.
type System struct {
	On bool
	// StaysOn has it accept a request to power off, and stay on.
	StaysOn bool
	// BootOverride is Once or Continuous, and BootTarget such as Pxe or Cd.
	BootOverride, BootTarget string
	// Image is the URL in its virtual drive.
	Image      string
	SecureBoot bool
}

// A Fault handles a request in the server's place. It may call next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// A Server is a running BMC. It is safe for concurrent use.
type Server struct {
	// URL is the scheme, host and port, and CABundle its certificate as PEM.
	URL, CABundle string

	opts Options
	http *httptest.Server
	mux  *http.ServeMux

	mu                  sync.Mutex
	password            string
	systems             map[string]*System
	sessions            map[string]string // of tokens, by id
	logins, tasks, conn int
	requests            []string
	fault               Fault
}

// NewServer starts a BMC. Call Close when done.
func NewServer(opts Options) *Server {
	opts.Systems = cmp.Or(opts.Systems, 1)
	s := &Server{opts: opts, password: Password, systems: map[string]*System{}, sessions: map[string]string{}}
	for i := range opts.Systems {
		s.systems[strconv.Itoa(i+1)] = &System{}
	}
	s.route()
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.receive))
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.locked(func() { s.conn++ })
		}
	}
	// Handlers read this, so it is set before they can run.
	s.URL = map[bool]string{false: "http://", true: "https://"}[!opts.PlainHTTP] + s.http.Listener.Addr().String()
	if opts.PlainHTTP {
		s.http.Start()
	} else {
		s.http.StartTLS()
		s.CABundle = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw}))
	}
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Client returns a client that trusts the server.
func (s *Server) Client() *http.Client { return s.http.Client() }

// Address returns a system's address as a Baremetaldef has it.
func (s *Server) Address(id string) string {
	return "redfish-virtualmedia+" + s.URL + root + "/Systems/" + id
}

// BMC returns all that it takes to reach a system.
func (s *Server) BMC(id string) baremetal.BMC {
	address, err := baremetal.ParseAddress(s.Address(id))
	if err != nil {
		panic("redfishtest: " + err.Error())
	}
	return baremetal.BMC{Address: address, Username: Username, Password: Password, CABundle: s.CABundle}
}

// System returns the state of a system, which must exist.
func (s *Server) System(id string) (state System) {
	s.locked(func() { state = *s.systems[id] })
	return state
}

// SetSystem replaces the state of a system, which must exist.
func (s *Server) SetSystem(id string, state System) { s.locked(func() { *s.systems[id] = state }) }

// SetPassword changes the password and ends all sessions.
func (s *Server) SetPassword(password string) {
	s.locked(func() { s.password = password; clear(s.sessions) })
}

// SetFault has f handle all further requests; nil ends that.
func (s *Server) SetFault(f Fault) { s.locked(func() { s.fault = f }) }

// Unreachable is the [Fault] that drops every connection.
func Unreachable(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Requests returns every request so far, as "METHOD /path".
func (s *Server) Requests() (requests []string) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return requests
}

// Usage counts what clients have taken up.
type Usage struct {
	// Connections and Logins are all so far, and Sessions those still open.
	Connections, Logins, Sessions int
}

// Usage returns the counts.
func (s *Server) Usage() (u Usage) {
	s.locked(func() { u = Usage{s.conn, s.logins, len(s.sessions)} })
	return u
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	var fault Fault
	s.locked(func() { s.requests, fault = append(s.requests, r.Method+" "+r.URL.Path), s.fault })
	if fault != nil {
		fault(w, r, http.HandlerFunc(s.serve))
		return
	}
	s.serve(w, r)
}
