package netboxctrl

import (
	"cmp"
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/internal/watch"
)

// A fate is what becomes of the NetBox object of a deleted resource.
type fate int

const (
	// undecided holds until the watch on claims has caught up.
	undecided fate = iota
	// unclaimed is a child restored from backup before its claim, which the
	// garbage collector deletes because its owner's UID is unknown.
	unclaimed
	keep
	remove
)

func fateOf(obj object) fate {
	if obj.Details().PreserveInNetbox {
		return keep
	}
	return remove
}

// fate lets a child's claim decide, since the child's copy of preserveInNetbox
// may be out of date.
func (r *resources[C, R]) fate(ctx context.Context, child R) (fate, error) {
	ref := r.claimOf(child)
	if ref == nil {
		return fateOf(child), nil
	}
	will, watched := r.wills.get(ref.UID)
	if will != undecided {
		return will, nil
	}
	claim := controllers.New[C]()
	err := r.live.Get(ctx, client.ObjectKeyFromObject(child), claim)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return undecided, err
	case watched && claim.GetUID() != ref.UID:
		return undecided, nil
	case apierrors.IsNotFound(err) && r.status(child).ID == 0 && time.Since(child.GetDeletionTimestamp().Time) < r.opts.Grace:
		return unclaimed, nil
	case apierrors.IsNotFound(err):
		return fateOf(child), nil
	case claim.GetUID() == ref.UID && claim.GetDeletionTimestamp() != nil:
		return fateOf(claim), nil
	case claim.GetDeletionTimestamp() != nil || !r.findsAgain(claim, child):
		return fateOf(child), nil
	case !r.hasNoticed(claim):
		return undecided, nil
	}
	// The claim lives on. It finds the object again, and its finalizer guards it.
	return keep, nil
}

// findsAgain reports whether the claim's hash is the one on the child's object.
func (r *resources[C, R]) findsAgain(claim C, child R) bool {
	rec, _ := r.record(child) // the hashes are read regardless
	return r.request(claim).Hash(r.opts.Instance) == cmp.Or(rec.FormerHash, rec.Hash)
}

// hasNoticed reports whether the claim's reconciler has seen the child's
// deletion. Until then it may be about to take the claim's finalizer off.
func (r *resources[C, R]) hasNoticed(claim C) bool {
	c := conditions.Current(claim, r.assigned)
	return c != nil && c.Message == r.leavingMessage(claim) && controllerutil.ContainsFinalizer(claim, r.claimFinalizer)
}

// wills has the last word of each deleted claim whose child is still there,
// and undecided for each claim that exists. Most claims have no finalizer, so
// their delete event is the only place to read it.
type wills struct{ byUID sync.Map }

func (w *wills) get(uid types.UID) (fate, bool) {
	entry, ok := w.byUID.Load(uid)
	will, _ := entry.(fate)
	return will, ok
}

// watchClaims keeps the wills, and brings back a deleted child when its claim changes.
func (r *resources[C, R]) watchClaims() handler.Funcs {
	see := func(ctx context.Context, claim object, will fate, q watch.Queue) {
		r.wills.byUID.Store(claim.GetUID(), will)
		arriving := r.handover.has(ownerOf(claim))
		child, key := controllers.New[R](), client.ObjectKeyFromObject(claim)
		switch err := r.client.Get(ctx, key, child); {
		case err == nil && child.GetDeletionTimestamp() != nil:
			q.Add(reconcile.Request{NamespacedName: key})
		case apierrors.IsNotFound(err) && !arriving && will != undecided:
			r.wills.byUID.Delete(claim.GetUID())
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q watch.Queue) { see(ctx, e.Object.(C), undecided, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q watch.Queue) {
			see(ctx, e.Object.(C), fateOf(e.Object.(C)), q)
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q watch.Queue) {
			if old := e.ObjectOld.(C); old.GetUID() != e.ObjectNew.GetUID() {
				see(ctx, old, fateOf(old), q)
			}
			see(ctx, e.ObjectNew.(C), undecided, q)
		},
	}
}

// watchChildren drops the will of a claim when its child is gone too.
func (r *resources[C, R]) watchChildren() handler.Funcs {
	return handler.Funcs{DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ watch.Queue) {
		for _, ref := range e.Object.GetOwnerReferences() {
			if will, _ := r.wills.get(ref.UID); will != undecided {
				r.wills.byUID.Delete(ref.UID)
			}
		}
	}}
}
