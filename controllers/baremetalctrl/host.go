package baremetalctrl

import (
	"context"
	"reflect"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

// findHost returns a loan's BareMetalHost, or else whether another has its
// name. The UID proves it ours whatever the tenant edits, and the annotation
// does after a crash or a restore.
func (t *turn) findHost(ctx context.Context, from client.Reader, loan v1alpha1.Loan) (_ *metal3.BareMetalHost, other bool, _ error) {
	host := &metal3.BareMetalHost{}
	if err := from.Get(ctx, client.ObjectKey{Namespace: loan.Pool.Namespace, Name: t.def.Name}, host); err != nil {
		return nil, false, client.IgnoreNotFound(err)
	}
	if host.UID != loan.HostUID && host.Annotations[baremetal.LeaseAnnotation] != loan.ID {
		return nil, true, nil
	}
	return host, false, nil
}

// record keeps in a lease what must outlast its host, which may be nil, and
// reports whether that is news.
func record(lease *v1alpha1.Lease, host *metal3.BareMetalHost) bool {
	if host == nil {
		return false
	}
	disabled := lease.CleaningDisabled || host.Spec.AutomatedCleaningMode == metal3.CleaningModeDisabled
	news := lease.HostUID != host.UID || lease.CleaningDisabled != disabled
	lease.HostUID, lease.CleaningDisabled = host.UID, disabled
	return news
}

// newHost has no owner: garbage collection could wipe a server that is in use.
func (t *turn) newHost() *metal3.BareMetalHost {
	key, opts := t.secretKey(t.def.Status.Lease.Loan), t.broker.opts
	return &metal3.BareMetalHost{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: t.def.Name},
		Spec: metal3.BareMetalHostSpec{
			BMC: metal3.BMCDetails{
				Address: t.server.Address.Via(opts.ProxyAddress), CredentialsName: key.Name,
				DisableCertificateVerification: opts.DisableProxyVerification,
			},
			BootMACAddress: t.server.MAC, BootMode: metal3.BootMode(t.def.Spec.BootMode),
			RootDeviceHints: (*metal3.RootDeviceHints)(t.def.Spec.RootDeviceHints.DeepCopy()),
		},
	}
}

// dress sets all that is ours on a host. The pool reports another's pause.
func (t *turn) dress(host *metal3.BareMetalHost, pool *v1alpha1.Pooldef) {
	baremetal.Mark(host, t.def)
	_, _ = setPause(host, pool)
}

func setPause(host metav1.Object, pool *v1alpha1.Pooldef) (changed bool, err error) {
	if pool != nil && pool.Spec.Paused && pool.DeletionTimestamp == nil {
		return baremetal.Pause(host)
	}
	return baremetal.Unpause(host)
}

// usageOf counts a host that does not exist as idle.
func usageOf(host *metal3.BareMetalHost) baremetal.Usage {
	if host == nil {
		return baremetal.Usage{}
	}
	return baremetal.Usage{
		Labels: host.Labels, Annotations: host.Annotations, State: string(host.Status.Provisioning.State),
		ConsumerRef: host.Spec.ConsumerRef != nil, Image: host.Spec.Image != nil,
		CustomDeploy: host.Spec.CustomDeploy != nil, ExternallyProvisioned: host.Spec.ExternallyProvisioned,
	}
}

// hostChanged leaves out most of Metal3's many writes to a status.
var hostChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, host := e.ObjectOld.(*metal3.BareMetalHost), e.ObjectNew.(*metal3.BareMetalHost)
	return old.UID != host.UID || old.Generation != host.Generation || !reflect.DeepEqual(usageOf(old), usageOf(host))
}}

// setupUnpauser lifts our pause from every host that is being deleted, with or
// without a lease, because Metal3 never finishes deleting a paused one.
func setupUnpauser(mgr manager.Manager, c client.Client) error {
	stuck := func(host client.Object) bool {
		return host.GetDeletionTimestamp() != nil && host.GetAnnotations()[baremetal.BmhPausedAnnotation] == baremetal.BmhPausedAnnotationValue
	}
	return builder.ControllerManagedBy(mgr).Named("baremetalhost-unpause").WithOptions(controllers.Workers(8)).
		For(&metal3.BareMetalHost{}, builder.WithPredicates(predicate.NewPredicateFuncs(stuck))).
		Complete(reconcile.AsReconciler(c, unpauser{c}))
}

type unpauser struct{ client.Client }

func (u unpauser) Reconcile(ctx context.Context, host *metal3.BareMetalHost) (reconcile.Result, error) {
	_, err := controllers.Patch(ctx, u.Client, host, func() {
		if host.DeletionTimestamp != nil {
			_, _ = baremetal.Unpause(host)
		}
	})
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: catchUp}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}
