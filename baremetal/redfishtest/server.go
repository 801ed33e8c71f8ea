// Package redfishtest is a stateful Redfish BMC on loopback, for tests. It has
// systems with power, boot override and virtual media, and their managers and
// chassis. It never fetches an image.
//
// Like a real BMC, it offers more than a tenant should reach: accounts, BIOS
// settings, a manager reset, and its own address in the manager.
package redfishtest

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/simtest"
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
	// PlainHTTP turns off TLS, which a BMC serves by default.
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

// A Server is a running BMC. It is safe for concurrent use.
type Server struct {
	// Server has the URL, counts requests, takes faults, and must be closed. Its
	// Logins are the requests for a session.
	simtest.Server

	opts Options
	mux  *http.ServeMux

	mu            sync.Mutex
	password      string
	systems       map[string]*System
	sessions      map[string]string // of tokens, by id
	logins, tasks int
	log           []string
}

// NewServer starts a BMC. Close it when done.
func NewServer(opts Options) *Server {
	opts.Systems = cmp.Or(opts.Systems, 1)
	s := &Server{opts: opts, password: Password, systems: map[string]*System{}, sessions: map[string]string{}}
	for i := range opts.Systems {
		s.systems[strconv.Itoa(i+1)] = &System{}
	}
	s.route()
	simtest.Start(&s.Server, http.HandlerFunc(s.receive), simtest.Options{
		TLS:     !opts.PlainHTTP,
		IsLogin: func(r *http.Request) bool { return r.Method == http.MethodPost && path.Base(r.URL.Path) == "Sessions" },
	})
	return s
}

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
	return baremetal.BMC{Address: address, Username: Username, Password: Password, CABundle: string(s.CACert)}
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

// Log returns every request that has got past the fault, as "METHOD /path".
func (s *Server) Log() (requests []string) {
	s.locked(func() { requests = slices.Clone(s.log) })
	return requests
}

// Sessions returns how many sessions are open.
func (s *Server) Sessions() (n int) {
	s.locked(func() { n = len(s.sessions) })
	return n
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.log = append(s.log, r.Method+" "+r.URL.Path) })
	s.serve(w, r)
}
