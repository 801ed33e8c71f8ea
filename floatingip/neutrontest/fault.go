package neutrontest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"
)

// A Fault stands between a client and the simulator, as a proxy would.
type Fault func(w http.ResponseWriter, r *http.Request, simulator http.Handler)

// SetFault sends every later request through f. Nil removes the fault.
func (s *Server) SetFault(f Fault) { s.fault.Store(&f) }

// Down answers with a proxy's page and status 503.
func Down(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	errorPage(w, http.StatusServiceUnavailable)
}

// Forbid answers as Neutron does when its policy forbids a request.
func Forbid(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	status, body := refuse(http.StatusForbidden, "PolicyNotAuthorized", "The policy does not allow %s on this resource.", r.Method).reply()
	reply(w, status, body)
}

// LoseReply applies the request and then drops the connection.
func LoseReply(_ http.ResponseWriter, r *http.Request, simulator http.Handler) {
	simulator.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Postpone makes a request land after its caller gave up. It answers with
// status 504, as a proxy does that tires of waiting, and sends on later a
// function that applies the request.
func Postpone(later chan<- func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		r = r.Clone(context.Background())
		buffer(r)
		later <- func() { simulator.ServeHTTP(httptest.NewRecorder(), r) }
		errorPage(w, http.StatusGatewayTimeout)
	}
}

// Slow delays a request. Like Neutron, it applies it even if the caller has
// given up by then.
func Slow(delay time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		buffer(r)
		time.Sleep(delay)
		simulator.ServeHTTP(w, r)
	}
}

// On limits f to the requests with the method whose path contains part.
func On(method, part string, f Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if r.Method == method && strings.Contains(r.URL.Path, part) {
			f(w, r, simulator)
		} else {
			simulator.ServeHTTP(w, r)
		}
	}
}

// Once is [On] for the first such request alone.
func Once(method, part string, f Fault) Fault {
	var used atomic.Bool
	return On(method, part, func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if used.Swap(true) {
			simulator.ServeHTTP(w, r)
		} else {
			f(w, r, simulator)
		}
	})
}

// buffer makes a request's body outlast its connection.
func buffer(r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body is refused as malformed
	r.Body = io.NopCloser(bytes.NewReader(body))
}

func errorPage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<html><title>"+http.StatusText(status)+"</title></html>")
}
