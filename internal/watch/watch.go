// Package watch has the plumbing between the controllers' caches and queues.
package watch

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
)

// A Queue is a controller's.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// A Waker is a source through which others reach a controller. What comes before
// its start is dropped, since a controller begins with everything.
type Waker struct{ queue atomic.Pointer[Queue] }

// Start implements controller-runtime's source.Source.
func (w *Waker) Start(_ context.Context, q Queue) error {
	w.queue.Store(&q)
	return nil
}

// Wake has a resource reconciled after a delay.
func (w *Waker) Wake(key client.ObjectKey, delay time.Duration) {
	if q := w.queue.Load(); q != nil {
		(*q).AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}

// Newer reports whether a has a later version than b, and false if that cannot be told.
func Newer(a, b client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(a.GetResourceVersion(), b.GetResourceVersion())
	return err == nil && order > 0
}

// Index has the manager's cache find each T by one value.
func Index[T client.Object](mgr manager.Manager, name string, value func(T) string) error {
	return mgr.GetFieldIndexer().IndexField(context.Background(), controllers.New[T](), name, func(obj client.Object) []string {
		return []string{value(obj.(T))}
	})
}

// Indexed returns the cached resources with a value in an index. The namespace
// may be empty.
func Indexed(ctx context.Context, c client.Reader, list client.ObjectList, namespace, name, value string) (requests []reconcile.Request) {
	err := c.List(ctx, list, client.InNamespace(namespace), client.MatchingFields{name: value}, client.UnsafeDisableDeepCopy)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
			return nil
		})
	}
	LogFailure(ctx, err)
	return requests
}

// LogFailure is for an event handler's reads of the cache, which fail only when
// the process ends.
func LogFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot tell whom a change concerns")
	}
}
