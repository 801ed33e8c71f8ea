package baremetalctrl

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
)

// A lazyLoop is made at its first use, since a program may set a reconciler's
// fields until then.
type lazyLoop[T client.Object] struct {
	once sync.Once
	loop *controllers.Loop[T]
}

func (l *lazyLoop[T]) get(newLoop func() *controllers.Loop[T]) *controllers.Loop[T] {
	l.once.Do(func() { l.loop = newLoop() })
	return l.loop
}

// builder checks the fields that all three reconcilers have. The workers are
// for [Options] that name none.
func (l *lazyLoop[T]) builder(mgr manager.Manager, c client.Client, scheme *runtime.Scheme, broker *Broker,
	newLoop func() *controllers.Loop[T], workers int) (*builder.Builder, error) {
	if c == nil || broker == nil {
		return nil, errors.New("a reconciler needs a Client and a Broker; New sets both")
	}
	if scheme != nil {
		if err := AddToScheme(scheme); err != nil {
			return nil, err
		}
	}
	return l.get(newLoop).Builder(mgr, cmp.Or(broker.opts.Workers, workers))
}

// reconcile runs next once the ledger is loaded, logging to logger if that is set.
func (b *Broker) reconcile(ctx context.Context, req reconcile.Request, logger logr.Logger, next reconcile.Func) (reconcile.Result, error) {
	if !logger.IsZero() {
		ctx = log.IntoContext(ctx, logger.WithValues("resource", req.String()))
	}
	if err := b.load(ctx); err != nil {
		return reconcile.Result{}, err
	}
	return next(ctx, req)
}
