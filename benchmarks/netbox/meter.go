package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// quiet is how long nothing must happen before a load counts as over.
	quiet    = 1500 * time.Millisecond
	patience = 30 * time.Minute
)

// A meter counts what passes through its proxies. Reads and Leases in
// Kubernetes are left out.
type meter struct {
	requests, netboxWrites, writes, inFlight atomic.Int64
	// last is when the latest counted request ended, in Unix nanoseconds.
	last atomic.Int64
}

type cost struct {
	requests, netboxWrites, writes int64
	time                           time.Duration
}

func (m *meter) netbox(r *http.Request) bool {
	if m.requests.Add(1); r.Method != http.MethodGet {
		m.netboxWrites.Add(1)
	}
	return true
}

func (m *meter) kubernetes(r *http.Request) bool {
	if r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/leases") {
		return false
	}
	m.writes.Add(1)
	return true
}

// proxy returns an unstarted server that passes requests on to target.
func (m *meter) proxy(target string, transport http.RoundTripper, count func(*http.Request) bool) (*httptest.Server, error) {
	u, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(u) },
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	}
	return httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if count(r) {
			m.inFlight.Add(1)
			defer func() { m.last.Store(time.Now().UnixNano()); m.inFlight.Add(-1) }()
		}
		proxy.ServeHTTP(w, r)
	})), nil
}

// measure runs act, waits until done holds and all is quiet, and returns the
// cost up to the end of the last request, so that late events count too.
func (m *meter) measure(ctx context.Context, act func() error, done func() bool) (cost, error) {
	start := time.Now()
	m.requests.Store(0)
	m.netboxWrites.Store(0)
	m.writes.Store(0)
	m.last.Store(start.UnixNano())
	if err := act(); err != nil {
		return cost{}, err
	}
	err := wait.PollUntilContextTimeout(ctx, quiet/3, patience, false, func(context.Context) (bool, error) {
		return m.inFlight.Load() == 0 && time.Since(time.Unix(0, m.last.Load())) > quiet && done(), nil
	})
	return cost{m.requests.Load(), m.netboxWrites.Load(), m.writes.Load(), time.Unix(0, m.last.Load()).Sub(start)}, err
}
