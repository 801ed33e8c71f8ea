package controllers

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/internal/metrics"
)

// DefaultWorkers is how many resources of a kind are served at once. They are
// many because they mostly wait, and a batch holds one call of each.
const DefaultWorkers = 256

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 15 * time.Second
)

// SetupWithManager has the manager run the loop, with [DefaultWorkers].
func (l *Loop[T]) SetupWithManager(mgr manager.Manager) error {
	b, err := l.Builder(mgr, 0)
	if err != nil {
		return err
	}
	return b.Complete(l)
}

// Builder returns a builder that watches T, for a kind that watches more. Add
// those watches and call Complete with the loop. Zero workers means
// [DefaultWorkers].
//
// The loop's own writes to a resource's status and finalizers do not bring it
// back, and no backoff exceeds 15 seconds.
func (l *Loop[T]) Builder(mgr manager.Manager, workers int) (*builder.Builder, error) {
	obj := New[T]()
	switch {
	case l.Sync == nil:
		return nil, fmt.Errorf("the loop for %T needs Sync", obj)
	case (l.Finalizer == "") != (l.Finalize == nil):
		return nil, fmt.Errorf("the loop for %T needs both Finalizer and Finalize, or neither", obj)
	case l.view(obj) == nil:
		return nil, fmt.Errorf("the loop for %T needs Conditions, or a Conditions method on the type", obj)
	}
	if l.Client == nil {
		l.Client = mgr.GetClient()
	}
	if l.Recorder == nil {
		l.Recorder = NewRecorder(mgr)
	}
	l.live = mgr.GetAPIReader()
	metrics.ExpectReady(kindOf[T]())
	return builder.ControllerManagedBy(mgr).
		For(obj, builder.WithPredicates(predicate.Funcs{UpdateFunc: needsSync, DeleteFunc: l.noteVanished}, l.trackQueued())).
		WithOptions(Workers(workers)), mgr.Add(l.backlog.Gauges(kindOf[T]()))
}

// Workers returns the loop's options for a reconciler that is no [Loop], such
// as one for Nodes: n workers, or [DefaultWorkers] for zero, and its backoff.
func Workers(n int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: cmp.Or(n, DefaultWorkers),
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstBackoff, maxBackoff),
	}
}

// InNamespaces returns the DefaultNamespaces for a manager's cache that sees only
// these namespaces, or all if there are none.
func InNamespaces(namespaces ...string) map[string]cache.Config {
	if len(namespaces) == 0 {
		return nil
	}
	configs := map[string]cache.Config{}
	for _, namespace := range namespaces {
		configs[namespace] = cache.Config{}
	}
	return configs
}

// NewRecorder returns a recorder whose events go to the core API.
func NewRecorder(c cluster.Cluster) *conditions.EventStatusRecorder {
	//nolint:staticcheck // Its successor writes to events.k8s.io, which existing roles do not allow.
	return conditions.NewEventStatusRecorder(c.GetClient(), c.GetEventRecorderFor("netclaim"))
}

func needsSync(e event.UpdateEvent) bool {
	old, obj := e.ObjectOld, e.ObjectNew
	lost := func(finalizer string) bool { return !slices.Contains(obj.GetFinalizers(), finalizer) }
	return old.GetResourceVersion() == obj.GetResourceVersion() || // the cache's periodic resync
		old.GetUID() != obj.GetUID() ||
		old.GetGeneration() != obj.GetGeneration() || // deletion too
		!maps.Equal(old.GetAnnotations(), obj.GetAnnotations()) ||
		!maps.Equal(old.GetLabels(), obj.GetLabels()) ||
		!reflect.DeepEqual(old.GetOwnerReferences(), obj.GetOwnerReferences()) ||
		slices.ContainsFunc(old.GetFinalizers(), lost)
}
