package ovnctrl

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// A reconciler is the loop of one kind.
type reconciler[T object] struct {
	env  *env
	kind *kind
	loop *controllers.Loop[T]
}

func newReconciler[T object](mgr manager.Manager, e *env) *reconciler[T] {
	name := idOf(controllers.New[T]()).Kind
	k := e.kinds[name]
	return &reconciler[T]{e, k, &controllers.Loop[T]{
		Client: e.client, Recorder: controllers.NewRecorder(mgr), Finalizer: k.finalizer,
		NeedsFinalizer: func(_ context.Context, obj T) bool { labelRouter(obj); return true },
		Sync: func(ctx context.Context, obj T) controllers.Outcome {
			return k.waitlist.Try(keyOf(idOf(obj)), func() (shortage, controllers.Outcome) { return e.sync(ctx, obj) })
		},
		Finalize: func(ctx context.Context, obj T) controllers.Outcome {
			k.waitlist.Leave(keyOf(idOf(obj)))
			return e.finalize(ctx, obj)
		},
		// Events are sent one by one, and dropped once a thousand wait. Those for
		// success would crowd out the warnings.
		Quiet: func(_ T, c metav1.Condition) bool { return c.Status == metav1.ConditionTrue },
		Gone: func(key types.NamespacedName) {
			k.waitlist.Leave(key)
			e.given.Delete(ovn.ID{Kind: name, Namespace: key.Namespace, Name: key.Name})
			e.sweeper.suspect()
		},
	}}
}

// labelRouter labels a VPC, in the write that adds the finalizer.
func labelRouter(obj object) {
	if vpc, ok := obj.(*v1.VPC); ok && len(validation.IsDNS1035Label(vpc.Name)) == 0 {
		metav1.SetMetaDataLabel(&vpc.ObjectMeta, v1.LabelKeyLogicRouterName, vpc.Name)
	}
}

// Reconcile implements [reconcile.Reconciler].
func (r *reconciler[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

// SetupWithManager has the manager run the reconciler.
func (r *reconciler[T]) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.env.opts.Workers)
	if err != nil {
		return err
	}
	if r.env.addSweeper.Do(func() { err = mgr.Add(r.env.sweeper) }); err != nil {
		return err
	}
	// Sources start before workers, so no change falls between a reconcile and
	// the watch.
	rows := source.Func(func(ctx context.Context, q watch.Queue) error {
		err := r.kind.waker.Start(ctx, q)
		r.env.watchRows.Do(func() {
			context.AfterFunc(ctx, r.env.ovn.Watch(func(event ovn.Event) { r.env.onRows(ctx, event) }))
		})
		return err
	})
	return b.WatchesRawSource(rows).WatchesRawSource(&r.kind.waitlist).Watches(r.kind.newObject(), r.env.relatives()).Complete(r.loop)
}
