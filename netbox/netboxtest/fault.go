package netboxtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// A Fault stands between a client and the simulator, as a proxy would.
type Fault func(w http.ResponseWriter, r *http.Request, simulator http.Handler)

// SetFault sends every later request through f. Nil removes the fault.
func (s *Server) SetFault(f Fault) { s.fault.Store(&f) }

// BeforeCommit has f called whenever new objects have been validated but are
// not yet visible, which is where races happen. Nil removes it.
func (s *Server) BeforeCommit(f func(netbox.Kind)) { s.beforeCommit.Store(&f) }

// Down answers with a proxy's HTML page and status 502.
func Down(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	errorPage(w, http.StatusBadGateway)
}

// Hang answers nothing until the client gives up.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does net/http notice a closed connection
	<-r.Context().Done()
}

// LoseReply applies the request and then drops the connection.
func LoseReply(_ http.ResponseWriter, r *http.Request, simulator http.Handler) {
	simulator.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Postpone answers with status 504, as a proxy does that tires of waiting,
// and sends on later a function that applies the request.
func Postpone(later chan<- func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		body, _ := io.ReadAll(r.Body) // a cut body is refused when it is applied
		r = r.Clone(context.Background())
		r.Body = io.NopCloser(bytes.NewReader(body))
		later <- func() { simulator.ServeHTTP(httptest.NewRecorder(), r) }
		errorPage(w, http.StatusGatewayTimeout)
	}
}

// Slow delays each request.
func Slow(delay time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		time.Sleep(delay)
		simulator.ServeHTTP(w, r)
	}
}

// Once limits f to the first request with the method whose path contains part.
func Once(method, part string, f Fault) Fault {
	var used atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if r.Method == method && strings.Contains(r.URL.Path, part) && used.CompareAndSwap(false, true) {
			f(w, r, simulator)
			return
		}
		simulator.ServeHTTP(w, r)
	}
}

func errorPage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
}
