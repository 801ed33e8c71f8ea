package baremetalctrl

import (
	"context"
	"errors"
	"strings"

	"github.com/go-logr/logr"
	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
)

// BaremetaldefReconciler takes each server through its leases: it stores them,
// keeps their Secret and BareMetalHost, and releases and quarantines.
type BaremetaldefReconciler struct {
	client.Client
	// Log, if set, replaces the manager's. Scheme, if set, gets the kinds.
	Log    logr.Logger
	Scheme *runtime.Scheme
	Broker *Broker

	writes *ownWrites
	loop   lazyLoop[*v1alpha1.Baremetaldef]
}

func (r *BaremetaldefReconciler) newLoop() *controllers.Loop[*v1alpha1.Baremetaldef] {
	r.writes = &ownWrites{Client: r.Client, broker: r.Broker}
	return &controllers.Loop[*v1alpha1.Baremetaldef]{
		Client: r.writes, Recorder: conditions.NewEventStatusRecorder(r.writes, r.Broker.recorder.Recorder()), Sync: r.sync,
		Finalizer: baremetal.Finalizer, NeedsFinalizer: r.mirror, Finalize: r.finalize,
		Skip:  func(_ context.Context, def *v1alpha1.Baremetaldef) (bool, error) { return r.Broker.anothers(def), nil },
		Quiet: func(_ *v1alpha1.Baremetaldef, c metav1.Condition) bool { return c.Reason == string(v1alpha1.Releasing) },
	}
}

// Reconcile serves one Baremetaldef.
func (r *BaremetaldefReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.Broker.reconcile(ctx, req, r.Log, r.takeTurn)
}

func (r *BaremetaldefReconciler) takeTurn(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.Broker.turns <- struct{}{}
	defer func() { <-r.Broker.turns }()
	if req.Namespace == r.Broker.opts.Namespace {
		if err := r.noticeLoss(ctx, req); err != nil {
			return reconcile.Result{}, err
		}
	}
	return r.loop.get(r.newLoop).Reconcile(ctx, req)
}

// noticeLoss ends the access to a server that went without our finalizer.
func (r *BaremetaldefReconciler) noticeLoss(ctx context.Context, req reconcile.Request) error {
	var def v1alpha1.Baremetaldef
	err := r.Get(ctx, req.NamespacedName, &def, client.UnsafeDisableDeepCopy)
	if known, _, _ := r.Broker.ledger.lookup(req.Name); apierrors.IsNotFound(err) && known.uid != "" {
		// The cache may never have had it, or may not have it yet.
		if err = r.Broker.live.Get(ctx, req.NamespacedName, &def); apierrors.IsNotFound(err) {
			r.Broker.ledger.forget(req.Name, known.uid)
		}
	}
	if apierrors.IsNotFound(err) || err == nil && abandoned(&def) {
		r.Broker.admit(req.Name, nil, baremetal.BMC{})
	}
	return client.IgnoreNotFound(err)
}

// SetupWithManager has the manager run the reconciler.
func (r *BaremetaldefReconciler) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.builder(mgr, r.Client, r.Scheme, r.Broker, r.newLoop, controllers.DefaultWorkers)
	if err != nil {
		return err
	}
	ledger := r.Broker.ledger
	observe := func(def *v1alpha1.Baremetaldef) { r.Broker.observeCached(def); r.writes.cached(def) }
	return errors.Join(
		watch.Index(mgr, bySecret, func(def *v1alpha1.Baremetaldef) string { return def.Spec.BMC.CredentialsName }),
		b.WatchesRawSource(&ledger.serverQueue).
			Watches(&v1alpha1.Baremetaldef{}, handler.Funcs{
				CreateFunc: func(_ context.Context, e event.CreateEvent, _ watch.Queue) { r.Broker.ifLoaded(e.Object, observe) },
				UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ watch.Queue) { r.Broker.ifLoaded(e.ObjectNew, observe) },
				DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ watch.Queue) {
					r.Broker.ifLoaded(e.Object, func(def *v1alpha1.Baremetaldef) { ledger.forget(def.Name, def.UID) })
				},
			}).
			Watches(&metal3.BareMetalHost{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, host client.Object) []reconcile.Request {
				return r.lentTo(host.GetNamespace(), host.GetName())
			}), builder.WithPredicates(hostChanged)).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.usersOfSecret)).
			Complete(r),
		setupUnpauser(mgr, r.Client),
	)
}

func (r *BaremetaldefReconciler) lentTo(namespace, name string) []reconcile.Request {
	if _, ok := r.Broker.ledger.loanIn(namespace, name); !ok {
		return nil
	}
	return []reconcile.Request{{NamespacedName: r.Broker.key(name)}}
}

func (r *BaremetaldefReconciler) usersOfSecret(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
	r.Broker.secrets.changed(ctx, client.ObjectKeyFromObject(secret))
	if name, ok := strings.CutSuffix(secret.GetName(), secretSuffix); ok {
		requests = r.lentTo(secret.GetNamespace(), name)
	}
	if r.Broker.foreign(secret) {
		return requests
	}
	return append(requests, watch.Indexed(ctx, r.Client, &v1alpha1.BaremetaldefList{}, secret.GetNamespace(), bySecret, secret.GetName())...)
}

// mirror copies the loan into annotations, which outlast a status, and reports
// whether the server is leased.
func (r *BaremetaldefReconciler) mirror(_ context.Context, def *v1alpha1.Baremetaldef) bool {
	if r.Broker.foreign(def) {
		return false
	}
	var loan *v1alpha1.Loan
	if q := baremetal.QuarantineOf(def); q != nil {
		loan = &q.Loan
	} else if delete(def.Annotations, baremetal.ClearQuarantineAnnotation); def.Status.Lease != nil {
		loan = &def.Status.Lease.Loan
	}
	if loan != nil {
		metav1.SetMetaDataAnnotation(&def.ObjectMeta, baremetal.LeaseAnnotation, loan.ID)
		metav1.SetMetaDataAnnotation(&def.ObjectMeta, baremetal.PoolAnnotation, poolOf(*loan).String())
	}
	return def.Status.Lease != nil
}

// finalize ends no lease: the server stays with its pool until that lets go.
func (r *BaremetaldefReconciler) finalize(ctx context.Context, def *v1alpha1.Baremetaldef) controllers.Outcome {
	if def.Status.Lease == nil {
		return controllers.Done("", "")
	}
	outcome := r.sync(ctx, def)
	if ready, _ := outcome.Ready(); ready.Status == metav1.ConditionTrue && def.Status.Lease != nil {
		return watched("StillLeased", "the server is deleted once pool %s releases it", poolOf(def.Status.Lease.Loan))
	}
	return outcome
}
