package baremetalctrl

import (
	"context"
	"errors"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
)

// PoolUserReconciler checks each account, counts its leases, and holds it while
// it has any.
type PoolUserReconciler struct {
	client.Client
	// Log, if set, replaces the manager's. Scheme, if set, gets the kinds.
	Log    logr.Logger
	Scheme *runtime.Scheme
	Broker *Broker

	loop lazyLoop[*v1alpha1.PoolUser]
}

func (r *PoolUserReconciler) newLoop() *controllers.Loop[*v1alpha1.PoolUser] {
	return &controllers.Loop[*v1alpha1.PoolUser]{
		Client: r.Client, Recorder: r.Broker.recorder, Sync: r.sync, Finalizer: baremetal.Finalizer, Finalize: r.finalize,
		NeedsFinalizer: func(_ context.Context, user *v1alpha1.PoolUser) bool { return !r.Broker.foreign(user) },
		Skip:           func(_ context.Context, user *v1alpha1.PoolUser) (bool, error) { return r.Broker.anothers(user), nil },
	}
}

// Reconcile serves one PoolUser.
func (r *PoolUserReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.Broker.reconcile(ctx, req, r.Log, r.loop.get(r.newLoop).Reconcile)
}

// SetupWithManager has the manager run the reconciler.
func (r *PoolUserReconciler) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.builder(mgr, r.Client, r.Scheme, r.Broker, r.newLoop, maxTurns)
	if err != nil {
		return err
	}
	return errors.Join(
		watch.Index(mgr, bySecret, func(user *v1alpha1.PoolUser) string { return user.Spec.CredentialsName }),
		b.WatchesRawSource(&r.Broker.ledger.userQueue).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) []reconcile.Request {
				return r.Broker.usersWith(ctx, r.Client, secret)
			})).
			Complete(r),
	)
}

// usersWith returns the users whose password is in a Secret.
func (b *Broker) usersWith(ctx context.Context, c client.Reader, secret client.Object) []reconcile.Request {
	if b.foreign(secret) {
		return nil
	}
	return watch.Indexed(ctx, c, &v1alpha1.PoolUserList{}, secret.GetNamespace(), bySecret, secret.GetName())
}

func (r *PoolUserReconciler) sync(ctx context.Context, user *v1alpha1.PoolUser) controllers.Outcome {
	if r.Broker.foreign(user) {
		return outside
	}
	if n, settled := r.Broker.ledger.leasesOf(user); settled {
		user.Status.Leased = int32(n)
	}
	if _, err := baremetal.ParseUser(user); err != nil {
		return controllers.Invalid("InvalidSpec", err)
	}
	switch secret, err := r.Broker.secrets.get(ctx, r.Broker.key(user.Spec.CredentialsName)); {
	case err != nil:
		return kubernetesError(err)
	case secret == nil || secret.password == "":
		return watched("NoCredentials", "spec.credentialsName: Secret %s must exist, with a password", user.Spec.CredentialsName)
	}
	return controllers.Done("Active", "The user's pools can get hosts")
}

func (r *PoolUserReconciler) finalize(_ context.Context, user *v1alpha1.PoolUser) controllers.Outcome {
	n, _ := r.Broker.ledger.leasesOf(user)
	if user.Status.Leased = int32(n); n > 0 {
		return watched("HasLeases", "the user is deleted once its pools have released their hosts")
	}
	return controllers.Done("", "")
}
