package simtest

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
)

// A Fault stands between a client and the simulator, as a proxy would. It may
// pass the request on. See [Server.SetFault].
type Fault func(w http.ResponseWriter, r *http.Request, simulator http.Handler)

// Down answers as a proxy does whose server is gone, with status 502.
func Down(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	ErrorPage(w, http.StatusBadGateway)
}

// Drop closes the connection, and does not apply the request.
func Drop(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Hang answers nothing until the client gives up.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	buffer(r) // only then does net/http notice a closed connection
	<-r.Context().Done()
}

// LoseReply applies the request, and then closes the connection.
func LoseReply(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	simulator.ServeHTTP(httptest.NewRecorder(), r)
	Drop(w, r, simulator)
}

// Postpone makes a request land after its caller gave up. It answers with
// status 504, as a proxy does that tires of waiting, and sends on later a
// function that applies the request. The channel needs no buffer.
func Postpone(later chan<- func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		r = r.Clone(context.Background())
		buffer(r)
		apply := func() { simulator.ServeHTTP(httptest.NewRecorder(), r) }
		select {
		case later <- apply:
		default: // the test may be waiting for this very reply
			go func() { later <- apply }()
		}
		ErrorPage(w, http.StatusGatewayTimeout)
	}
}

// Slow delays each request, and applies it even if the caller has given up by then.
func Slow(delay time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		buffer(r)
		time.Sleep(delay)
		simulator.ServeHTTP(w, r)
	}
}

// On limits f to the requests with the method, in any letter case, whose path
// contains part. An empty method stands for any.
func On(method, part string, f Fault) Fault {
	return when(f, func(r *http.Request) bool {
		return (method == "" || strings.EqualFold(r.Method, method)) && strings.Contains(r.URL.Path, part)
	})
}

// Once is [On] for the first such request alone.
func Once(method, part string, f Fault) Fault {
	var used atomic.Bool
	return On(method, part, when(f, func(*http.Request) bool { return !used.Swap(true) }))
}

// After lets n requests pass, and sends all others through f.
func After(n int, f Fault) Fault {
	var seen atomic.Int64
	return when(f, func(*http.Request) bool { return seen.Add(1) > int64(n) })
}

func when(f Fault, applies func(*http.Request) bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		if applies(r) {
			f(w, r, simulator)
		} else {
			simulator.ServeHTTP(w, r)
		}
	}
}

// ErrorPage answers with the HTML that a web server or proxy has for a status.
func ErrorPage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
}

// buffer makes a request's body outlast its connection.
func buffer(r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body is refused when it is applied
	r.Body = io.NopCloser(bytes.NewReader(body))
}
