package netboxctrl

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
)

// twinCheck is how often to look for the late result of an unanswered request.
const twinCheck = 2 * time.Second

// resources reconciles IpAddresses, Prefixes or IpRanges.
type resources[C, R object] struct {
	*pair[C, R]
	loop  controllers.Loop[R]
	wills wills
}

func newResources[C, R object](p *pair[C, R]) *resources[C, R] {
	r := &resources[C, R]{pair: p}
	r.loop = controllers.Loop[R]{
		Client: p.client, Recorder: p.recorder, NextCheck: p.opts.NextCheck,
		Sync: r.sync, Finalize: r.finalize, Finalizer: p.finalizer,
		NeedsFinalizer: func(_ context.Context, obj R) bool {
			return !obj.Details().PreserveInNetbox || controllerutil.ContainsFinalizer(obj, p.finalizer)
		},
	}
	return r
}

// Reconcile serves one resource.
func (r *resources[C, R]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

// SetupWithManager has the manager run the reconciler.
func (r *resources[C, R]) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.opts.Workers)
	if err != nil {
		return err
	}
	return b.Watches(controllers.New[C](), r.watchClaims()).Watches(controllers.New[R](), r.watchChildren()).Complete(r)
}

func (r *resources[C, R]) sync(ctx context.Context, obj R) controllers.Outcome {
	rec, err := r.record(obj)
	if err != nil {
		return outcomeOf(r.notReserved, err)
	}
	stored, fresh := r.handover.take(rec.Owner)
	if !fresh && r.awaitsClaim(obj) {
		return controllers.Pending().After(time.Second)
	}
	if !fresh || obj.GetGeneration() > 1 || stored.Value != rec.Value {
		stored, err = r.netbox.Ensure(ctx, rec)
	}
	if errors.Is(err, netbox.ErrForeign) && r.neverReserved(obj) {
		if err = r.deleteChild(ctx, obj); err == nil {
			return controllers.Pending()
		}
	}
	if err == nil {
		_, err = controllers.Patch(ctx, r.client, obj, func() {
			annotate(obj, r.managedFields, netbox.ManagedFields(obj.Details().CustomFields))
		})
	}
	if err != nil {
		return outcomeOf(r.notReserved, err)
	}

	status := r.status(obj)
	status.ID, status.URL, status.LastUpdated = stored.ID, stored.URL, metav1.NewTime(stored.LastUpdated.Truncate(time.Second))
	outcome := done(obj, r.reserved, "The "+string(r.kind)+" is in NetBox")
	if _, truncated := rec.Describe(rec.Description); truncated {
		outcome = outcome.Warn(r.truncated, "The description was cut to fit NetBox's limit")
	}
	if r.netbox.Unsettled(r.kind, rec.Owner) {
		return outcome.After(twinCheck)
	}
	return outcome
}

// awaitsClaim recognizes a child that was restored from backup, and that its
// claim has not yet taken back. It gets no ID, so that fate knows it too.
func (r *resources[C, R]) awaitsClaim(obj R) bool {
	ref := r.claimOf(obj)
	if ref == nil || r.status(obj).ID != 0 {
		return false
	}
	_, watched := r.wills.get(ref.UID)
	return !watched
}

// neverReserved recognizes a child that netbox-operator made from a value that
// it had only seen free. Its claim may as well choose again.
func (r *resources[C, R]) neverReserved(obj R) bool {
	_, written := obj.GetAnnotations()[r.managedFields]
	return r.claimOf(obj) != nil && r.status(obj).ID == 0 && !written
}

func (r *resources[C, R]) finalize(ctx context.Context, obj R) controllers.Outcome {
	r.handover.take(ownerOf(obj))
	gone := controllers.Done("", "")
	switch fate, err := r.fate(ctx, obj); {
	case err != nil:
		return controllers.Failed(r.notDeleted, err)
	case fate == undecided:
		return controllers.Pending().After(time.Second)
	case fate == unclaimed:
		return controllers.Waiting("DeletionInProgress", "The object stays for now, in case the claim is being restored from backup too").After(time.Second)
	case fate == keep:
		return gone
	}
	// A value that is invalid never reached NetBox, and annotations do not matter now.
	rec, _ := r.record(obj)
	if err := r.netbox.Remove(ctx, rec); err != nil && !errors.Is(err, netbox.ErrInvalid) {
		return outcomeOf(r.notDeleted, err)
	}
	r.freed(rec.Value.CIDR)
	return gone
}
