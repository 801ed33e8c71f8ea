package floatingipctrl

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// ReconcileFloatingIPAssociate reconciles FloatingIPAssociates. It reports what
// [ReconcileFloatingIP] has done for them, and never calls OpenStack. Get one
// from [New].
type ReconcileFloatingIPAssociate struct {
	loop    controllers.Loop[*v1beta1.FloatingIPAssociate]
	client  client.Client
	workers int
}

func newAssociates(mgr manager.Manager, workers int) *ReconcileFloatingIPAssociate {
	r := &ReconcileFloatingIPAssociate{client: mgr.GetClient(), workers: workers}
	r.loop = controllers.Loop[*v1beta1.FloatingIPAssociate]{
		Client: r.client, Recorder: controllers.NewRecorder(mgr),
		Sync: r.sync, Finalizer: v1beta1.AssociateFinalizer, Finalize: r.finalize,
		// In a Set, the FloatingIP names the node itself and has the events.
		NeedsFinalizer: func(_ context.Context, a *v1beta1.FloatingIPAssociate) bool { return !inSet(a) },
		Quiet:          func(a *v1beta1.FloatingIPAssociate, _ metav1.Condition) bool { return inSet(a) },
	}
	return r
}

// Reconcile implements [reconcile.Reconciler].
func (r *ReconcileFloatingIPAssociate) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

// SetupWithManager has the manager run the reconciler.
func (r *ReconcileFloatingIPAssociate) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.workers)
	if err := errors.Join(err, index(mgr, mirrorsIndex, func(a *v1beta1.FloatingIPAssociate) string { return a.Spec.FloatingIP })); err != nil {
		return err
	}
	return b.Watches(&v1beta1.FloatingIP{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, fip client.Object) (requests []reconcile.Request) {
		var list v1beta1.FloatingIPAssociateList
		if err := r.client.List(ctx, &list, client.InNamespace(fip.GetNamespace()), client.MatchingFields{mirrorsIndex: fip.GetName()}); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot find a FloatingIP's Associates")
		}
		for _, associate := range list.Items {
			requests = append(requests, request(associate.Namespace, associate.Name))
		}
		return requests
	})).Complete(r)
}

func (r *ReconcileFloatingIPAssociate) sync(ctx context.Context, a *v1beta1.FloatingIPAssociate) controllers.Outcome {
	fip, err := get[*v1beta1.FloatingIP](ctx, r.client, a.Namespace, a.Spec.FloatingIP)
	if err != nil {
		return controllers.Failed(reasonKubernetes, err)
	}
	waiting := func(reason, message string) controllers.Outcome {
		a.Status.Address = ""
		return controllers.Waiting(reason, message).After(0)
	}
	refusal := func(reason, format string, args ...any) controllers.Outcome {
		if inSet(a) {
			return controllers.Pending() // its Set is about to mend or delete it
		}
		return waiting(reason, fmt.Sprintf(format, args...))
	}
	node := tidy(a.Spec.Node)
	switch {
	case fip == nil || fip.DeletionTimestamp != nil:
		return refusal("FloatingIPNotFound", "floatingIP: there is no FloatingIP %q in this namespace, or it is being deleted", a.Spec.FloatingIP)
	case tidy(fip.Spec.Node) == node:
	case fip.Spec.Node != "" || inSet(fip):
		return refusal(reasonConflict, "FloatingIP %s belongs to a Set, or names another node itself; use another FloatingIP", fip.Name)
	case fip.Status.Associate != "" && fip.Status.Associate != a.Name:
		return refusal(reasonConflict, "FloatingIP %s is held by the FloatingIPAssociate %s; delete that, or use another FloatingIP", fip.Name, fip.Status.Associate)
	case fip.Status.AssociateGeneration != a.Generation:
		return controllers.Pending()
	}
	switch c := conditions.Current(fip, v1beta1.Attached); {
	case c != nil && c.Status != metav1.ConditionTrue:
		return waiting(c.Reason, c.Message)
	case c != nil && fip.Status.Node == node:
		a.Status.Address = fip.Status.FloatingIP
		return controllers.Done(c.Reason, c.Message)
	}
	return controllers.Pending()
}

// finalize waits until the address has left the node.
func (r *ReconcileFloatingIPAssociate) finalize(ctx context.Context, a *v1beta1.FloatingIPAssociate) controllers.Outcome {
	fip, err := get[*v1beta1.FloatingIP](ctx, r.client, a.Namespace, a.Spec.FloatingIP)
	switch {
	case err != nil:
		return controllers.Failed(reasonKubernetes, err)
	case fip == nil || fip.DeletionTimestamp != nil || fip.Spec.Node != "" || inSet(fip):
		return controllers.Done("", "")
	}
	// openstack-fip-controller records the port, but not who holds it.
	if holds := fip.Status.Associate == a.Name || fip.Status.Associate == "" && fip.Status.PortID != ""; !holds {
		return controllers.Done("", "")
	}
	if c := meta.FindStatusCondition(fip.Status.Conditions, conditions.Ready); c != nil && c.Status != metav1.ConditionTrue {
		return controllers.Waiting(c.Reason, c.Message).After(0)
	}
	return controllers.Pending()
}
