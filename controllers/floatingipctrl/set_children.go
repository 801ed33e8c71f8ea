package floatingipctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/watch"
)

const (
	// childWrites is how many children a Set writes at once.
	childWrites = 32
	// maxLag bounds the wait for the cache, which may skip a short-lived child.
	maxLag = 10 * time.Second
	// A Set looks at its children after a pause that grows with their number, so
	// that the work for each of their events does not.
	basePause, pausePerChild = 10 * time.Millisecond, 500 * time.Microsecond
)

// children keeps each Set from planning on a cache that lacks its own writes,
// which could give one node two addresses, or two nodes one.
type children struct {
	cache client.Reader
	mu    sync.Mutex
	bySet map[types.NamespacedName]*brood
}

type brood struct {
	// latest has the Set's last write of each kind, until the cache shows it.
	latest    map[reflect.Type]client.Object
	writtenAt time.Time
	size      int
}

// with runs f on a Set's record, which it makes if need be.
func (c *children) with(set types.NamespacedName, f func(*brood)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bySet[set] == nil {
		c.bySet[set] = &brood{latest: map[reflect.Type]client.Object{}}
	}
	f(c.bySet[set])
}

func (b *brood) wrote(child client.Object) {
	if last := b.latest[reflect.TypeOf(child)]; last == nil || watch.Newer(child, last) {
		b.latest[reflect.TypeOf(child)], b.writtenAt = child, time.Now()
	}
}

// saw relies on a cache getting the changes of a kind in order.
func (b *brood) saw(child client.Object) {
	if last := b.latest[reflect.TypeOf(child)]; last != nil && !watch.Newer(last, child) {
		delete(b.latest, reflect.TypeOf(child))
	}
}

func (c *children) lagging(ctx context.Context, set types.NamespacedName) (lagging bool) {
	var awaited []client.Object
	c.with(set, func(b *brood) {
		if time.Since(b.writtenAt) > maxLag {
			clear(b.latest)
		}
		awaited = slices.Collect(maps.Values(b.latest))
	})
	for _, child := range awaited {
		cached := controllers.Copy(child)
		lagging = lagging || c.cache.Get(ctx, client.ObjectKeyFromObject(child), cached) != nil || watch.Newer(child, cached)
	}
	return lagging
}

func (c *children) wait(ctx context.Context, set types.NamespacedName) error {
	return wait.PollUntilContextCancel(ctx, catchUp, true, func(ctx context.Context) (bool, error) { return !c.lagging(ctx, set), nil })
}

func (c *children) forget(set types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.bySet, set)
}

func (c *children) handler() handler.EventHandler {
	see := func(q watch.Queue, child client.Object, growth int) {
		if name, _ := floatingip.SetOf(child); name != "" {
			set := request(child.GetNamespace(), name)
			c.with(set.NamespacedName, func(b *brood) {
				b.saw(child)
				b.size = max(0, b.size+growth)
				q.AddAfter(set, basePause+time.Duration(b.size/2)*pausePerChild)
			})
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q watch.Queue) { see(q, e.Object, 1) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q watch.Queue) {
			see(q, e.ObjectOld, 0)
			see(q, e.ObjectNew, 0)
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q watch.Queue) { see(q, e.Object, -1) },
	}
}

type child[T any] interface {
	floatingip.Child[T]
	conditions.ObjectWithConditions
}

// write carries out changes. Each applies only to the version that was planned on.
func write[T child[T]](ctx context.Context, c client.Client, record *children, set types.NamespacedName, changes []floatingip.Change[T]) error {
	return each(changes, func(change floatingip.Change[T]) (err error) {
		obj := cmp.Or(change.New, change.Old).DeepCopy()
		switch {
		case change.New == nil:
			err = c.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID()), ResourceVersion: new(obj.GetResourceVersion())})
		case change.Old == nil:
			err = c.Create(ctx, obj)
		default:
			err = c.Patch(ctx, obj, client.MergeFromWithOptions(change.Old, client.MergeFromWithOptimisticLock{}))
		}
		switch {
		case err == nil && change.New != nil:
			record.with(set, func(b *brood) { b.wrote(obj) })
			*change.New.Conditions() = nil // they are of its former spec
		case apierrors.IsAlreadyExists(err):
			// The cache is behind, which the loop retries without a word.
			return apierrors.NewConflict(v1beta1.GroupVersion.WithResource("children").GroupResource(), obj.GetName(), err)
		case err != nil && (change.Old == nil || !apierrors.IsNotFound(err)):
			return fmt.Errorf("writing %s: %w", obj.GetName(), err)
		}
		return nil
	})
}

// each calls f for all items, and returns the error of the first that has one,
// so that a message stays the same while its cause does.
func each[T any](items []T, f func(T) error) error {
	var group errgroup.Group
	group.SetLimit(childWrites)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error { errs[i] = f(item); return nil })
	}
	return errors.Join(group.Wait(), cmp.Or(errs...))
}
