package metrics

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
)

// named is the most resources of a kind that get a series of their own.
const named = 100

var (
	timeToReady = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "netclaim_time_to_ready_seconds",
		Help:    "Time from a resource's creation, change or failure until it was Ready.",
		Buckets: []float64{.05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 1800},
	}, []string{"kind"})
	notReady = prometheus.NewDesc("netclaim_not_ready_resources",
		"Resources that are not Ready, or are being deleted.", []string{"kind"}, nil)
	notReadySince = prometheus.NewDesc("netclaim_not_ready_since_timestamp_seconds",
		"Since when a resource has not been Ready, for the 100 of each kind that have waited longest.",
		[]string{"kind", "resource_namespace", "name", "reason"}, nil)
)

// A Backlog has the resources of one kind that are not Ready. The zero value is
// ready, and safe for concurrent use.
type Backlog struct {
	mu    sync.Mutex
	waits map[types.NamespacedName]wait
}

type wait struct {
	types.NamespacedName
	uid    types.UID
	reason string
	// since is zero for a resource that no worker has looked at.
	since time.Time
}

// Queue counts a resource that waits for a worker, who may yet find it paused or
// Ready. So it is neither named nor timed before [Backlog.Wait].
func (b *Backlog) Queue(name types.NamespacedName) { b.Wait(name, "", "", time.Time{}) }

// Wait notes that a resource is not Ready. It keeps the first time it was given,
// unless that was for another resource of the same name.
func (b *Backlog) Wait(name types.NamespacedName, uid types.UID, reason string, since time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waits == nil {
		b.waits = map[types.NamespacedName]wait{}
	}
	switch earlier := b.waits[name]; {
	case earlier.since.IsZero():
	case since.IsZero():
		return
	case earlier.uid == uid:
		since = earlier.since
	}
	b.waits[name] = wait{name, uid, reason, since}
}

// ExpectReady exports a kind's times from zero, so that a rate shows the first burst.
func ExpectReady(kind string) { timeToReady.WithLabelValues(kind) }

// Ready ends a resource's wait, if it has one, and records how long that was.
func (b *Backlog) Ready(kind string, name types.NamespacedName) {
	if since := b.Forget(name); !since.IsZero() {
		timeToReady.WithLabelValues(kind).Observe(time.Since(since).Seconds())
	}
}

// Forget drops a resource, and returns since when it waited, or the zero time.
func (b *Backlog) Forget(name types.NamespacedName) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer delete(b.waits, name)
	return b.waits[name].since
}

// Gauges exports the backlog.
func (b *Backlog) Gauges(kind string) Gauges {
	return func(_ context.Context, report Report) error {
		b.mu.Lock()
		waits := slices.Collect(maps.Values(b.waits))
		b.mu.Unlock()
		report(notReady, float64(len(waits)), kind)
		waits = slices.DeleteFunc(waits, func(w wait) bool { return w.since.IsZero() })
		slices.SortFunc(waits, func(a, b wait) int {
			return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		for _, w := range waits[:min(len(waits), named)] {
			report(notReadySince, float64(w.since.Unix()), kind, w.Namespace, w.Name, w.reason)
		}
		return nil
	}
}
