package ovnctrl

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ovn"
)

// statusLag lets the cache see the status of a resource that has just been
// applied. Until it has, the loop could only poll for it.
const statusLag = 2 * time.Second

// onRows queues the resources that a change in the database concerns.
func (e *env) onRows(ctx context.Context, event ovn.Event) {
	switch event.Type {
	case ovn.Changed, ovn.Added:
		switch {
		case !e.cached(ctx, event.ID):
			e.sweeper.suspect()
		case event.Type == ovn.Added:
			e.wakeAfter(event.ID, statusLag)
		default:
			e.wake(event.ID)
		}
	case ovn.Redefined:
		e.wakeReferrers(ctx, event.ID)
	case ovn.Available:
		e.wakeWaiters(event.ID)
	case ovn.Reconnected:
		e.sweeper.suspect()
		e.wakeListed(ctx)
	}
}

// relatives is the handler that queues others when a resource changes.
func (e *env) relatives() handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, ev event.CreateEvent, _ watch.Queue) {
			if isParent(ev.Object) {
				e.wakeReferrers(ctx, idOf(ev.Object))
			}
		},
		UpdateFunc: func(ctx context.Context, ev event.UpdateEvent, _ watch.Queue) {
			old, obj := ev.ObjectOld.(object), ev.ObjectNew.(object)
			respecified := old.GetGeneration() != obj.GetGeneration() || old.GetUID() != obj.GetUID()
			if isParent(obj) && (respecified || refused(obj) && !refused(old)) {
				e.wakeReferrers(ctx, idOf(obj))
			}
			if respecified || !slices.Equal(references(old), references(obj)) {
				e.release(ctx, old)
			}
		},
		DeleteFunc: func(ctx context.Context, ev event.DeleteEvent, _ watch.Queue) {
			if isParent(ev.Object) {
				e.wakeReferrers(ctx, idOf(ev.Object))
			}
			e.release(ctx, ev.Object)
		},
	}
}

func isParent(obj client.Object) bool {
	kind := idOf(obj).Kind
	return kind == ovn.KindVPC || kind == ovn.KindUnderlayNetwork
}

// release queues those that waited for a resource to let go of something.
func (e *env) release(ctx context.Context, old client.Object) {
	for _, id := range references(old) {
		e.wakeWaiters(id)
		if target, err := e.get(ctx, e.client, id); err == nil && target.GetDeletionTimestamp() != nil {
			e.wake(id)
		}
	}
}

func (e *env) wake(id ovn.ID) { e.wakeAfter(id, 0) }

func (e *env) wakeAfter(id ovn.ID, d time.Duration) { e.kinds[id.Kind].waker.Wake(keyOf(id), d) }

func (e *env) wakeWaiters(of ovn.ID) {
	for _, k := range e.kinds {
		k.waitlist.Wake(func(s shortage) bool { return s.of == of })
	}
}

func (e *env) wakeReferrers(ctx context.Context, id ovn.ID) {
	e.wakeListed(ctx, client.MatchingFields{referenceIndex: id.String()})
}

func (e *env) wakeListed(ctx context.Context, opts ...client.ListOption) {
	objects, err := e.list(ctx, opts...)
	watch.LogFailure(ctx, err)
	for _, obj := range objects {
		e.wake(idOf(obj))
	}
}
