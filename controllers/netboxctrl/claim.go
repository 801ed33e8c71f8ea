package netboxctrl

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
)

// claims reconciles one kind of claim.
type claims[C, R object] struct {
	*pair[C, R]
	loop controllers.Loop[C]
}

func newClaims[C, R object](p *pair[C, R]) *claims[C, R] {
	r := &claims[C, R]{pair: p}
	r.loop = controllers.Loop[C]{
		Client: p.client, Recorder: p.recorder, Gone: p.waitlist.Leave,
		Sync: r.sync, Finalize: r.finalize, Finalizer: p.claimFinalizer, NeedsFinalizer: r.needsFinalizer,
		// A parent that the claim names itself is no news.
		Quiet: func(claim C, c metav1.Condition) bool { return c.Type == parentSelected && p.wish(claim).Parent != "" },
	}
	return r
}

// Reconcile serves one claim.
func (r *claims[C, R]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

// SetupWithManager has the manager run the reconciler.
func (r *claims[C, R]) SetupWithManager(mgr manager.Manager) error {
	b, err := r.loop.Builder(mgr, r.opts.Workers)
	if err != nil {
		return err
	}
	// By name, not by owner: a resource that is in a claim's way matters too.
	return b.Watches(controllers.New[R](), &handler.EnqueueRequestForObject{}).WatchesRawSource(&r.waitlist).Complete(r)
}

func (r *claims[C, R]) sync(ctx context.Context, claim C) controllers.Outcome {
	// Asked first: once the handover is taken, the cache has the child.
	arriving := r.handover.has(ownerOf(claim))
	child, relation, err := r.findChild(ctx, claim)
	switch {
	case err != nil:
		return controllers.Failed(r.notReady, err)
	case relation == absent && (arriving || !controllerutil.ContainsFinalizer(claim, r.claimFinalizer)):
		return controllers.Pending().After(time.Second)
	case relation == absent && conditions.IsReady(claim):
		return r.unassigned(claim, controllers.Waiting(r.notReady, r.nameOf(claim)+" is gone").After(time.Millisecond))
	case relation == absent:
		return r.waitlist.Try(client.ObjectKeyFromObject(claim), func() (shortage, controllers.Outcome) { return r.allocate(ctx, claim) })
	}
	r.waitlist.Leave(client.ObjectKeyFromObject(claim))
	switch relation {
	case foreign:
		message := r.nameOf(claim) + " exists and was not made for this claim; delete it or rename the claim"
		return r.unassigned(claim, controllers.Waiting(r.notReady, message).After(0))
	case leaving:
		return r.unassigned(claim, controllers.Waiting(r.notReady, r.leavingMessage(claim)).After(0))
	}
	if changed, err := r.updateChild(ctx, claim, child); err != nil {
		return controllers.Failed(r.notReady, err)
	} else if changed {
		return controllers.Pending()
	}
	return r.mirror(claim, child)
}

// allocate gets a value from NetBox and creates the child that keeps it.
func (r *claims[C, R]) allocate(ctx context.Context, claim C) (shortage, controllers.Outcome) {
	request := r.request(claim)
	got, err := r.netbox.Claim(ctx, request)
	if err != nil {
		parent, _ := netip.ParsePrefix(request.Parent) // zero for a selector
		return shortage{parent.Masked(), request.VRF, err.Error()}, r.unassigned(claim, outcomeOf(r.notReady, err))
	}
	switch err := r.createChild(ctx, claim, got); {
	case apierrors.IsAlreadyExists(err):
		return shortage{}, controllers.Pending().After(time.Second)
	case err != nil:
		return shortage{}, r.unassigned(claim, controllers.Failed(r.notReady, err))
	}
	return shortage{}, controllers.Pending()
}

// unassigned also gives the outcome's cause in the condition about the child.
func (r *claims[C, R]) unassigned(claim C, outcome controllers.Outcome) controllers.Outcome {
	if ready, ok := outcome.Ready(); ok {
		conditions.Set(claim, conditions.False(r.assigned, r.notCreated, ready.Message))
	}
	return outcome
}

// mirror reports the child's state as the claim's. A published value stays.
func (r *claims[C, R]) mirror(claim C, child R) controllers.Outcome {
	ready := conditions.Current(child, conditions.Ready)
	if ready == nil {
		return controllers.Pending()
	}
	if r.observe != nil {
		r.observe(claim, child)
	}
	affirm(claim, r.assigned, r.created, r.nameOf(claim)+" was created")
	if ready.Status != metav1.ConditionTrue {
		return controllers.Waiting(r.notReady, ready.Message).After(0)
	}
	text, _ := r.value(child)
	value, err := netbox.ParseValue(r.kind, text)
	if err != nil {
		return controllers.Invalid(r.notReady, err)
	}
	if size := r.wish(claim).Size; r.kind == netbox.Range && !value.HasSize(size) {
		return controllers.Invalid("IPRangeClaimStatusGenerationFailed", fmt.Errorf("%s does not have %d addresses; delete it", r.nameOf(claim), size))
	}
	outcome := done(claim, r.ready, r.nameOf(claim)+" is Ready")
	if previous := r.publish(claim, value); previous != "" && previous != value.String() {
		return outcome.Warn("ValueChanged", fmt.Sprintf("The claim had %s and now has %s", previous, value))
	}
	return outcome
}
