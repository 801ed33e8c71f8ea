package metrics

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// A Result is what became of a request to a backend.
type Result string

// The results. A refusal is often no trouble: a pool is full, or a race was lost.
const (
	OK           Result = "ok"
	Refused      Result = "refused"
	Unauthorized Result = "unauthorized"
	Failed       Result = "failed"
)

var (
	requests = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "netclaim_backend_requests_total",
		Help: "Requests to a backend, by result: ok, refused, unauthorized, or failed for a server's error or no reply.",
	}, []string{"backend", "result"})
	requestSeconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "netclaim_backend_request_duration_seconds",
		Help:    "Time until a backend began to reply, or the request failed.",
		Buckets: []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30},
	}, []string{"backend"})
)

// A Backend counts requests under its name.
type Backend struct{ name string }

// NewBackend exports every result from zero, so that a rate shows the first failure.
func NewBackend(name string) Backend {
	register()
	for _, result := range []Result{OK, Refused, Unauthorized, Failed} {
		requests.WithLabelValues(name, string(result))
	}
	requestSeconds.WithLabelValues(name)
	return Backend{name}
}

// Count notes a request that has ended, unless its caller withdrew it.
func (b Backend) Count(ctx context.Context, began time.Time, result Result) {
	if result == Failed && errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	requests.WithLabelValues(b.name, string(result)).Inc()
	requestSeconds.WithLabelValues(b.name).Observe(time.Since(began).Seconds())
}

// Wrap counts the requests that go through a transport.
func (b Backend) Wrap(next http.RoundTripper) http.RoundTripper { return transport{b, next} }

type transport struct {
	Backend
	next http.RoundTripper
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	began, result := time.Now(), OK
	resp, err := t.next.RoundTrip(r)
	switch {
	case err != nil || resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests:
		result = Failed
	case resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden:
		result = Unauthorized
	case resp.StatusCode >= http.StatusBadRequest:
		result = Refused
	}
	t.Count(r.Context(), began, result)
	return resp, err
}
