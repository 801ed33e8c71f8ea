package baremetalctrl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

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
)

// PooldefReconciler decides which servers each pool gets and gives up, and
// tells the tenant.
type PooldefReconciler struct {
	client.Client
	// Log, if set, replaces the manager's. Scheme, if set, gets the kinds.
	Log    logr.Logger
	Scheme *runtime.Scheme
	Broker *Broker

	once sync.Once
	loop *controllers.Loop[*v1alpha1.Pooldef]
}

func (r *PooldefReconciler) prepare() {
	r.loop = &controllers.Loop[*v1alpha1.Pooldef]{
		Client: r.Client, Recorder: r.Broker.recorder,
		Sync: r.sync, Finalizer: baremetal.Finalizer, Finalize: r.sync, Gone: r.Broker.ledger.poolGone,
	}
}

// Reconcile serves one Pooldef.
func (r *PooldefReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.once.Do(r.prepare)
	if err := r.Broker.load(ctx); err != nil {
		return reconcile.Result{}, err
	}
	return r.loop.Reconcile(withLog(ctx, r.Log, req), req)
}

// SetupWithManager has the manager run the reconciler.
func (r *PooldefReconciler) SetupWithManager(mgr manager.Manager) error {
	if err := checkFields(r.Client != nil, r.Scheme, r.Broker); err != nil {
		return err
	}
	r.once.Do(r.prepare)
	b, err := r.loop.Builder(mgr, cmp.Or(r.Broker.opts.Workers, maxTurns))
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
		index(mgr, &v1alpha1.Pooldef{}, bySecret, func(def *v1alpha1.Pooldef) string { return def.Spec.CredentialsName }),
		index(mgr, &v1alpha1.Pooldef{}, byUser, func(def *v1alpha1.Pooldef) string { return def.Spec.User }),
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
	return indexed(ctx, r.Client, &v1alpha1.PooldefList{}, "", byUser, user)
}

func (r *PooldefReconciler) poolsOfSecret(ctx context.Context, secret client.Object) []reconcile.Request {
	requests := indexed(ctx, r.Client, &v1alpha1.PooldefList{}, secret.GetNamespace(), bySecret, secret.GetName())
	for _, user := range r.Broker.usersWith(ctx, r.Client, secret) {
		requests = append(requests, r.poolsOf(ctx, user.Name)...)
	}
	return requests
}
