package rig

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// quiet is how long nothing must happen before a load counts as over.
	quiet = 1500 * time.Millisecond
	// Patience is how long a load may take.
	Patience = 30 * time.Minute
)

// A Cost is what a load took. Watches and Leases are left out.
type Cost struct {
	// Requests went to the backend; BackendWrites are those that were no GET.
	Requests, BackendWrites int64
	// Reads and Writes went to Kubernetes. Events are writes.
	Reads, Writes int64
	Time          time.Duration
}

// Against compares the time with that of the floor.
func (c Cost) Against(floor Cost) string {
	return fmt.Sprintf("%.2fx the floor of %.2f s", c.Time.Seconds()/floor.Time.Seconds(), floor.Time.Seconds())
}

// Median returns the cost with the middle time.
func Median(costs []Cost) Cost {
	slices.SortFunc(costs, func(a, b Cost) int { return cmp.Compare(a.Time, b.Time) })
	return costs[len(costs)/2]
}

// A meter counts what passes through its proxies.
type meter struct {
	// Untimed, if set, matches the paths of writes that count but are not timed,
	// such as a pool's counters, which are held back on purpose.
	Untimed *regexp.Regexp

	requests, backendWrites, reads, writes, inFlight atomic.Int64
	// last is when the latest timed request ended, in Unix nanoseconds.
	last atomic.Int64
}

// Count counts a request, just ended, to a backend that no proxy can meter.
func (m *meter) Count(write bool) {
	if m.requests.Add(1); write {
		m.backendWrites.Add(1)
	}
	m.last.Store(time.Now().UnixNano())
}

func (m *meter) backend(r *http.Request) (timed bool) {
	m.Count(r.Method != http.MethodGet)
	return true
}

func (m *meter) kubernetes(r *http.Request) (timed bool) {
	switch {
	case strings.Contains(r.URL.Path, "/coordination.k8s.io/") || r.URL.Query().Has("watch"):
		return false
	case r.Method == http.MethodGet:
		m.reads.Add(1)
		return false
	}
	m.writes.Add(1)
	return m.Untimed == nil || !m.Untimed.MatchString(r.URL.Path)
}

// proxy returns an unstarted server that passes requests on to target.
func (m *meter) proxy(target string, transport http.RoundTripper, count func(*http.Request) (timed bool)) (*httptest.Server, error) {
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

// Measure runs act, waits until all is quiet and done holds, and returns the
// cost up to the end of the last request, so that late events count too.
func (m *meter) Measure(ctx context.Context, act func() error, done func() bool) (Cost, error) {
	start := time.Now()
	for _, counter := range []*atomic.Int64{&m.requests, &m.backendWrites, &m.reads, &m.writes} {
		counter.Store(0)
	}
	m.last.Store(start.UnixNano())
	if err := act(); err != nil {
		return Cost{}, err
	}
	err := wait.PollUntilContextTimeout(ctx, quiet/3, Patience, false, func(context.Context) (bool, error) {
		return m.inFlight.Load() == 0 && time.Since(time.Unix(0, m.last.Load())) > quiet && done(), nil
	})
	return Cost{m.requests.Load(), m.backendWrites.Load(), m.reads.Load(), m.writes.Load(), time.Unix(0, m.last.Load()).Sub(start)}, err
}
