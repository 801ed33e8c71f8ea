package egressctrl

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// egressip-ipam-operator's conditions, with its spelling.
const (
	success, successReason = "ReconcileSuccess", "LastReconcileCycleSucceded"
	failure, failureReason = "ReconcileError", "LastReconcileCycleFailed"
)

const (
	// listedProblems is the most that a status names.
	listedProblems = 20
	// usualDeletion is how long a deletion may take before the status explains it.
	usualDeletion = 5 * time.Second
)

// Reconcile keeps a pool's finalizer and status. It needs the rest of what
// [EgressIPAMReconciler.SetupWithManager] starts.
func (r *EgressIPAMReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.pools.Reconcile(ctx, req)
}

// IsInitialized reports whether a pool had the finalizer, and adds it in memory.
func (r *EgressIPAMReconciler) IsInitialized(obj client.Object) bool {
	return !controllerutil.AddFinalizer(obj, egress.Finalizer)
}

// markNative marks a new pool in the write that stores its finalizer.
func markNative(_ context.Context, pool *v1alpha1.EgressIPAM) bool {
	if !controllerutil.ContainsFinalizer(pool, egress.Finalizer) && len(pool.Status.Conditions) == 0 {
		metav1.SetMetaDataAnnotation(&pool.ObjectMeta, egress.NativeAnnotation, "true")
	}
	return true
}

// IsValid checks a pool for this cluster; see [egress.Validate].
func (r *EgressIPAMReconciler) IsValid(obj client.Object) (bool, error) {
	pool, ok := obj.(*v1alpha1.EgressIPAM)
	if !ok {
		return false, fmt.Errorf("%T is no EgressIPAM", obj)
	}
	err := egress.Validate(pool, r.platform)
	return err == nil, err
}

// state returns false until the planner has caught up with the pool.
func (r *EgressIPAMReconciler) state(pool *v1alpha1.EgressIPAM) (egress.PoolState, bool) {
	state, ok := r.planner.State(pool.Name)
	return state, ok && state.Pool.UID == pool.UID && state.Pool.Generation == pool.Generation
}

func (r *EgressIPAMReconciler) sync(_ context.Context, pool *v1alpha1.EgressIPAM) controllers.Outcome {
	state, ok := r.state(pool)
	if !ok {
		return controllers.Pending().After(nodeTick)
	}
	pool.Status.TakenOver, pool.Status.Unmarked = state.TakenOver, state.Unmarked
	switch {
	case state.Invalid != nil:
		return fail(pool, "InvalidSpec", state.Invalid.Error())
	case r.migrating.Load():
		return fail(pool, "PluginMigration", "Nothing is changed while OpenShift moves to another network plugin")
	case !state.Counted:
		return controllers.Pending()
	}
	r.count(&pool.Status, state)
	if state.Failure != nil {
		return fail(pool, "Failing", state.Failure.Error())
	}
	meta.RemoveStatusCondition(pool.Conditions(), failure)
	conditions.Set(pool, conditions.True(success, successReason, ""))
	return controllers.Done("Serving", "The pool serves its namespaces")
}

// fail needs no retry: the planner says when anything has changed.
func fail(pool *v1alpha1.EgressIPAM, reason, message string) controllers.Outcome {
	meta.RemoveStatusCondition(pool.Conditions(), success)
	conditions.Set(pool, conditions.True(failure, failureReason, message))
	return controllers.Waiting(reason, message).After(0).Warn("ProcessingError", message)
}

// quiet leaves ProcessingError as a pool's only event.
func quiet(*v1alpha1.EgressIPAM, metav1.Condition) bool { return true }

func (r *EgressIPAMReconciler) count(status *v1alpha1.EgressIPAMStatus, state egress.PoolState) {
	var cidrs, used, free []string
	for _, c := range state.CIDRs {
		cidrs, used, free = append(cidrs, c.CIDR), append(used, fmt.Sprint(c.Used)), append(free, fmt.Sprint(c.Free))
	}
	status.CIDRs, status.Problems = state.CIDRs, nil
	status.Summary = v1alpha1.Summary{CIDRs: strings.Join(cidrs, ","), Used: strings.Join(used, ","), Free: strings.Join(free, ",")}
	for _, p := range state.Problems {
		if r.teller.graceLeft(p) > 0 {
			continue
		}
		if status.Summary.Problems++; len(status.Problems) < listedProblems {
			status.Problems = append(status.Problems, v1alpha1.Problem{Namespace: p.Namespace, Reason: p.Reason, Message: p.Message})
		}
	}
}

func (r *EgressIPAMReconciler) finalize(_ context.Context, pool *v1alpha1.EgressIPAM) controllers.Outcome {
	state, ok := r.state(pool)
	switch {
	case !ok || state.Pool.DeletionTimestamp == nil:
		return controllers.Pending().After(nodeTick)
	case state.Lingering != "" && time.Since(pool.DeletionTimestamp.Time) < usualDeletion:
		return controllers.Pending().After(5 * nodeTick)
	case state.Lingering != "":
		pool.Status.TakenOver, pool.Status.Unmarked = state.TakenOver, state.Unmarked
		return controllers.Waiting("Deleting", "Waiting to take the pool's addresses from "+state.Lingering).After(statusPace)
	}
	return controllers.Done("", "")
}
