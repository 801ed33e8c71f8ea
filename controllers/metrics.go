package controllers

import (
	"net/http"
	"reflect"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/metrics"
)

// CountRequests returns a value for an adapter's WrapTransport option. It counts
// and times the requests under a backend's name, in every manager's metrics.
func CountRequests(backend string) func(http.RoundTripper) http.RoundTripper {
	return metrics.NewBackend(backend).Wrap
}

func kindOf[T client.Object]() string { return reflect.TypeFor[T]().Elem().Name() }

// trackQueued counts what is not Ready on its way into the queue, since a backend
// that hangs keeps the workers from reaching it. It lets every event pass.
func (l *Loop[T]) trackQueued() predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		if conditions.NotReady(obj, *l.view(obj.(T)).Conditions()) != nil {
			l.backlog.Queue(client.ObjectKeyFromObject(obj))
		}
		return true
	})
}

// track keeps the metrics in step with a resource's stored conditions.
func (l *Loop[T]) track(obj T) {
	key := client.ObjectKeyFromObject(obj)
	why := conditions.NotReady(obj, *l.view(obj).Conditions())
	if why == nil {
		l.backlog.Ready(kindOf[T](), key)
		return
	}
	// A stored time is cut to the second, and may be unknown.
	since := time.Now()
	if latest := why.LastTransitionTime.Add(time.Second); !why.LastTransitionTime.IsZero() && latest.Before(since) {
		since = latest
	}
	l.backlog.Wait(key, obj.GetUID(), why.Reason, since)
}
