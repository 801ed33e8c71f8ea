package controllers

import (
	"context"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// New returns an empty resource. T must be a pointer to a struct.
func New[T client.Object]() T {
	return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
}

// Copy returns a deep copy of a resource.
func Copy[T client.Object](obj T) T { return obj.DeepCopyObject().(T) }

// Patch calls change and, if it changed obj, stores the difference. It fails
// with a conflict if someone else has changed the resource since obj was read.
// The server's reply replaces obj, so change the status afterwards.
func Patch(ctx context.Context, c client.Client, obj client.Object, change func()) (changed bool, err error) {
	before := Copy(obj)
	if change(); equality.Semantic.DeepEqual(before, obj) {
		return false, nil
	}
	return true, c.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// maxLag bounds the wait for the cache: after a restore of etcd, versions
// start lower and it would never catch up.
const maxLag = 10 * time.Second

// ownWrites remembers the loop's last write to each resource until the cache
// shows it. Acting on an older copy would repeat work and end in a conflict.
type ownWrites struct{ last sync.Map }

type write struct {
	version string
	at      time.Time
}

func (w *ownWrites) note(obj client.Object) {
	w.last.Store(client.ObjectKeyFromObject(obj), write{obj.GetResourceVersion(), time.Now()})
}

func (w *ownWrites) forget(key types.NamespacedName) { w.last.Delete(key) }

func (w *ownWrites) newerThan(cached client.Object) bool {
	key := client.ObjectKeyFromObject(cached)
	if stored, ok := w.last.Load(key); ok {
		last := stored.(write)
		order, err := resourceversion.CompareResourceVersion(last.version, cached.GetResourceVersion())
		if err == nil && order > 0 && time.Since(last.at) < maxLag {
			return true
		}
		w.forget(key)
	}
	return false
}
