package floatingipctrl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// atOnce has a resource served again as soon as its status is stored.
const atOnce = time.Nanosecond

// ReconcileFloatingIP reconciles FloatingIPs. Get one from [New].
type ReconcileFloatingIP struct {
	loop   controllers.Loop[*v1beta1.FloatingIP]
	cloud  *cloud
	client client.Client
	// live reads past the cache.
	live client.Reader
	opts Options
}

func newFloatingIPs(mgr manager.Manager, c *cloud, opts Options) *ReconcileFloatingIP {
	r := &ReconcileFloatingIP{cloud: c, client: mgr.GetClient(), live: mgr.GetAPIReader(), opts: opts}
	r.loop = controllers.Loop[*v1beta1.FloatingIP]{
		Client: r.client, Recorder: controllers.NewRecorder(mgr),
		Sync: r.sync, Finalizer: v1beta1.FloatingIPFinalizer, Finalize: r.finalize, Gone: c.lines.Leave,
		// Ready, or else the Associate, has said it.
		Quiet: func(_ *v1beta1.FloatingIP, c metav1.Condition) bool { return c.Type == v1beta1.Attached },
	}
	return r
}

// Reconcile implements [reconcile.Reconciler].
func (r *ReconcileFloatingIP) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return r.loop.Reconcile(ctx, req)
}

func (r *ReconcileFloatingIP) sync(ctx context.Context, fip *v1beta1.FloatingIP) controllers.Outcome {
	forgetRestoredHolder(fip)
	w, err := r.wishOf(ctx, fip)
	switch {
	case err != nil:
		return outcomeOf(err)
	case w.stale || w.set != nil && w.set.DeletionTimestamp != nil:
		r.cloud.lines.Leave(client.ObjectKeyFromObject(fip))
		return controllers.Pending().After(controllers.PollInterval)
	case w.holder != nil && fip.Status.Associate == "":
		// Stored before the attach, so that a crash cannot lose the detach.
		fip.Status.Associate, fip.Status.ObservedUID = w.holder.Name, fip.UID
		return controllers.Pending().After(atOnce)
	}
	// A Set promises each node an address, and replaces a lost one once that has
	// been reported. The ID stays on record until there is another: with the
	// wrong project's credentials every address seems lost, and the ID may be
	// the only proof of whose it is.
	replacing := w.set != nil && w.Node != nil && fip.Status.FloatingIP == ""
	var got floatingip.Result
	outcome := r.cloud.lines.Try(client.ObjectKeyFromObject(fip), func() (line, controllers.Outcome) {
		if got, err = r.cloud.Claim(ctx, w.Claim); replacing && errors.Is(err, floatingip.ErrLost) {
			w.ID = ""
			got, err = r.cloud.Claim(ctx, w.Claim)
		}
		if w.noNode && errors.Is(err, floatingip.ErrNoServer) {
			err = &floatingip.AttachError{Err: fmt.Errorf("%w: %s", errNoNode, w.Node.Name)}
		}
		if err == nil {
			return line{}, controllers.Done("", "")
		}
		ready, _ := outcomeOf(err).Ready()
		return lineOf(w.Claim, ready.Reason, err), outcomeOf(err)
	})
	r.cloud.freed(got.Steps, fip.Status.PortID)
	r.announceMove(fip, w, got)
	w.record(fip, got, err)

	_, onlyUnattached := errors.AsType[*floatingip.AttachError](err)
	switch ready, _ := outcome.Ready(); {
	case w.Node == nil:
		meta.RemoveStatusCondition(fip.Conditions(), v1beta1.Attached)
	case err != nil:
		conditions.Set(fip, conditions.False(v1beta1.Attached, ready.Reason, ready.Message))
	default:
		conditions.Set(fip, conditions.True(v1beta1.Attached, reasonAttached, attachedMessage(w, got)))
	}
	switch {
	case errors.Is(err, floatingip.ErrLost) && w.set != nil:
		lost := cmp.Or(fip.Status.FloatingIP, fip.Status.ID)
		if fip.Status.FloatingIP = ""; w.Node == nil {
			fip.Status.ID = "" // so that its Set deletes it
		}
		return controllers.Waiting("AddressLost", fmt.Sprintf("Floating IP %s has been deleted in OpenStack; the Set replaces it", lost)).After(atOnce)
	case onlyUnattached && w.holder != nil && got.ID != "":
		// The trouble is the Associate's. What is not polled, the next check retries.
		return served(w, got).After(outcome.Delay())
	case err != nil:
		return outcome
	}
	return served(w, got)
}

func attachedMessage(w wish, got floatingip.Result) string {
	return fmt.Sprintf("Floating IP %s is attached to %s on node %s", got.IP, got.At.FixedIP, w.Node.Name)
}

func served(w wish, got floatingip.Result) controllers.Outcome {
	reason, message := "Allocated", fmt.Sprintf("Floating IP %s is allocated", got.IP)
	switch {
	case w.Node != nil && w.holder == nil:
		reason, message = reasonAttached, attachedMessage(w, got)
	case w.set != nil && got.ID == "":
		return controllers.Pending() // its Set deletes it
	case w.set != nil:
		reason, message = "Spare", fmt.Sprintf("Floating IP %s waits for the Set's next node", got.IP)
	}
	if got.Elsewhere {
		warning := fmt.Sprintf("it stays on network %s; delete this FloatingIP to get one on %s", got.NetworkID, w.Network)
		return controllers.Done(reason, message+"; "+warning).Warn("NetworkChanged", fmt.Sprintf("Floating IP %s is not replaced: %s", got.IP, warning))
	}
	return controllers.Done(reason, message)
}

// announceMove tells of what changes no condition: a move, or a repair.
func (r *ReconcileFloatingIP) announceMove(fip *v1beta1.FloatingIP, w wish, got floatingip.Result) {
	for _, step := range got.Steps {
		switch events := r.loop.Recorder.Recorder(); {
		case !step.Moves || fip.Status.PortID == "":
		case step.Address.At.PortID == "":
			events.Eventf(fip, corev1.EventTypeNormal, "Detached", "Floating IP %s is detached", got.IP)
		case step.Address.At.PortID == fip.Status.PortID:
			events.Event(fip, corev1.EventTypeWarning, "Reattached", attachedMessage(w, got)+" again, after a change in OpenStack")
		default:
			events.Event(fip, corev1.EventTypeNormal, "Moved", attachedMessage(w, got))
		}
	}
}

func (r *ReconcileFloatingIP) finalize(ctx context.Context, fip *v1beta1.FloatingIP) controllers.Outcome {
	r.cloud.lines.Leave(client.ObjectKeyFromObject(fip))
	w, err := r.wishOf(ctx, fip)
	if err != nil {
		return outcomeOf(err)
	}
	// A child that is restored with its Set's former UID is garbage-collected.
	// Nobody asked for that, and the restored Set finds the address by its mark.
	if w.stale && (w.set != nil || fip.Status.ID == "") {
		return controllers.Done("", "")
	}
	got, err := r.cloud.Release(ctx, w.Claim)
	r.cloud.freed(got.Steps, fip.Status.PortID)
	for _, step := range got.Steps {
		if events := r.loop.Recorder.Recorder(); step.Action == floatingip.Delete {
			events.Eventf(fip, corev1.EventTypeNormal, "Released", "Floating IP %s is released", step.Address.IP)
		} else {
			events.Eventf(fip, corev1.EventTypeNormal, "Retained", "Floating IP %s stays allocated", step.Address.IP)
		}
	}
	switch {
	case err == nil || errors.Is(err, floatingip.ErrInvalid): // what is malformed never had an address
		return controllers.Done("", "")
	case errors.Is(err, floatingip.ErrForbidden) && !w.Retain:
		return outcomeOf(fmt.Errorf("%w; set reclaimPolicy to Retain to leave it allocated", err))
	}
	return outcomeOf(err)
}
