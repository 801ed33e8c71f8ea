package baremetalctrl

import (
	"context"
	"errors"
	"slices"

	"github.com/go-logr/logr"
	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
)

// PooldefReconciler decides which servers each pool gets and gives up, and
// tells the tenant.
type PooldefReconciler struct {
	client.Client
	// Log, if set, replaces the manager's. Scheme, if set, gets the kinds.
	Log    logr.Logger
	Scheme *runtime.Scheme
	Broker *Broker

	loop lazyLoop[*v1alpha1.Pooldef]
}

func (r *PooldefReconciler) newLoop() *controllers.Loop[*v1alpha1.Pooldef] {
	return &controllers.Loop[*v1alpha1.Pooldef]{
		Client: r.Client, Recorder: r.Broker.recorder,
		Sync: r.sync, Finalizer: baremetal.Finalizer, Finalize: r.sync, Gone: r.Broker.ledger.poolGone,
	}
}

// Reconcile serves one Pooldef.
func (r *PooldefReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.Broker.reconcile(ctx, req, r.Log, r.loop.get(r.newLoop).Reconcile)
}

// SetupWithManager has the manager run the reconciler.
func (r *PooldefReconciler) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.builder(mgr, r.Client, r.Scheme, r.Broker, r.newLoop, maxTurns)
	if err != nil {
		return err
	}
	termsChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		old, user := e.ObjectOld, e.ObjectNew
		return old.GetUID() != user.GetUID() || old.GetGeneration() != user.GetGeneration() || !slices.Equal(old.GetFinalizers(), user.GetFinalizers())
	}}
	// A tenant may be able to write a status, and a restore may bring an old one.
	hostsChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !slices.Equal(e.ObjectOld.(*v1alpha1.Pooldef).Status.Hosts, e.ObjectNew.(*v1alpha1.Pooldef).Status.Hosts)
	}}
	return errors.Join(
		watch.Index(mgr, bySecret, func(def *v1alpha1.Pooldef) string { return def.Spec.CredentialsName }),
		watch.Index(mgr, byUser, func(def *v1alpha1.Pooldef) string { return def.Spec.User }),
		b.WatchesRawSource(&r.Broker.ledger.poolQueue).
			Watches(&v1alpha1.Pooldef{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(hostsChanged)).
			Watches(&metal3.BareMetalHost{}, handler.EnqueueRequestsFromMapFunc(r.poolOfHost), builder.WithPredicates(hostChanged)).
			Watches(&v1alpha1.PoolUser{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, user client.Object) []reconcile.Request {
				if r.Broker.foreign(user) {
					return nil
				}
				return r.poolsOf(ctx, user.GetName())
			}), builder.WithPredicates(termsChanged)).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.poolsOfSecret)).
			Complete(r),
	)
}

func (r *PooldefReconciler) poolOfHost(_ context.Context, host client.Object) []reconcile.Request {
	if loan, ok := r.Broker.ledger.loanIn(host.GetNamespace(), host.GetName()); ok && r.Broker.ledger.settled(poolOf(loan)) {
		return []reconcile.Request{{NamespacedName: poolOf(loan)}}
	}
	return nil
}

func (r *PooldefReconciler) poolsOf(ctx context.Context, user string) []reconcile.Request {
	return watch.Indexed(ctx, r.Client, &v1alpha1.PooldefList{}, "", byUser, user)
}

func (r *PooldefReconciler) poolsOfSecret(ctx context.Context, secret client.Object) []reconcile.Request {
	requests := watch.Indexed(ctx, r.Client, &v1alpha1.PooldefList{}, secret.GetNamespace(), bySecret, secret.GetName())
	for _, user := range r.Broker.usersWith(ctx, r.Client, secret) {
		requests = append(requests, r.poolsOf(ctx, user.Name)...)
	}
	return requests
}
