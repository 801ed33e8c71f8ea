package ovnctrl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// sync applies a resource, and says which line it waits in if it must wait.
func (e *env) sync(ctx context.Context, obj object) (shortage, controllers.Outcome) {
	held := e.holding(obj)
	resource, err := parse(obj, held)
	if err != nil {
		return shortage{}, report(obj, v1.FAILED, controllers.Invalid("InvalidSpec", err))
	}
	var parent object
	parentID := parentOf(obj)
	wait := func(state v1.ResourceState, of ovn.ID, reason string, err error) (shortage, controllers.Outcome) {
		return shortage{of, err.Error()}, report(obj, state, controllers.Waiting(reason, err.Error()))
	}
	if parentID.Name != "" {
		switch parent, err = e.get(ctx, e.client, parentID); {
		case apierrors.IsNotFound(err):
			return wait(underway(obj), parentID, "ParentNotFound", fmt.Errorf("%s does not exist", parentID))
		case err != nil:
			return shortage{}, trouble(ctx, obj, underway(obj), err)
		case !admits(parent, obj):
			err := fmt.Errorf("vpc: %s does not list %s in its namespaces", parentID, obj.GetNamespace())
			return shortage{}, report(obj, v1.FAILED, controllers.Invalid("NamespaceNotAllowed", err))
		}
	}

	results, _ := e.ovn.Apply(ctx, resource) // the result has the error
	result := results[0]
	if held.staleIn(parent, result.UplinkAddresses) {
		return shortage{}, controllers.Pending().After(controllers.PollInterval) // the status keeps what it holds
	}
	if result.Err == nil {
		show(obj, result)
		e.given.Store(resource.ID(), holdingInStatus(obj))
	}
	switch err := result.Err; {
	case err == nil && result.Warning == nil:
		return shortage{}, report(obj, v1.ACTIVE, controllers.Done("Programmed", "It is in the northbound database"))
	case err == nil && resource.ID().Kind == ovn.KindSubnet:
		return wait(underway(obj), tableOf(obj.(*v1.Subnet)), "RouteTableNotFound", result.Warning)
	case err == nil:
		return wait(underway(obj), resource.ID(), "NextHopUnreachable", result.Warning)
	case errors.Is(err, ovn.ErrInvalid):
		return shortage{}, report(obj, v1.FAILED, controllers.Invalid("InvalidSpec", err))
	case errors.Is(err, ovn.ErrNotFound) && parent != nil && !refused(parent):
		// It is being built, or repaired; saying so would cost a write and an event.
		return shortage{}, controllers.Pending().After(controllers.PollInterval)
	case errors.Is(err, ovn.ErrNotFound):
		return wait(underway(obj), parentID, "ParentNotReady", err)
	case errors.Is(err, ovn.ErrExhausted):
		return wait(v1.FAILED, parentID, "Exhausted", err)
	case errors.Is(err, ovn.ErrAllocated):
		return wait(v1.FAILED, parentID, "Conflict", err)
	case errors.Is(err, ovn.ErrForeign):
		return wait(v1.FAILED, resource.ID(), "NameTaken", err)
	case errors.Is(err, ovn.ErrInUse):
		return wait(v1.FAILED, resource.ID(), "InUse", err)
	}
	return shortage{}, trouble(ctx, obj, underway(obj), result.Err)
}

func (e *env) finalize(ctx context.Context, obj object) controllers.Outcome {
	id := idOf(obj)
	referrers, err := e.referrers(ctx, id)
	if err != nil {
		return trouble(ctx, obj, v1.DELETING, err)
	}
	// A namespace that may not attach cannot hold up a deletion either.
	if referrers = slices.DeleteFunc(referrers, func(r object) bool { return !admits(obj, r) }); len(referrers) > 0 {
		// Naming the last keeps the message while they are deleted in order.
		last := slices.MaxFunc(referrers, func(a, b object) int { return strings.Compare(idOf(a).String(), idOf(b).String()) })
		return e.stay(ctx, obj, idOf(last).String()+" still uses it")
	}
	switch err := e.ovn.Delete(ctx, id); {
	case errors.Is(err, ovn.ErrInUse):
		return e.stay(ctx, obj, strings.TrimPrefix(err.Error(), id.String()+": "))
	case err != nil:
		return trouble(ctx, obj, v1.DELETING, err)
	}
	return controllers.Done("", "")
}

// stay keeps a deleted resource working for those that still use it. A watch
// brings it back when one of them leaves.
func (e *env) stay(ctx context.Context, obj object, why string) controllers.Outcome {
	e.sync(ctx, obj)
	return report(obj, v1.DELETING, controllers.Waiting("InUse", why).After(0))
}

// trouble is the outcome when the database or the cache fails. An outage says
// nothing new about a resource that has a verdict: packets still flow.
func trouble(ctx context.Context, obj object, state v1.ResourceState, err error) controllers.Outcome {
	switch {
	case ctx.Err() != nil:
		return controllers.Pending()
	case !errors.Is(err, ovn.ErrUnavailable):
		return report(obj, state, controllers.Failed("NorthboundError", err))
	case conditions.Current(obj, conditions.Ready) != nil:
		return controllers.Pending().After(controllers.PollInterval)
	}
	return report(obj, state, controllers.Failed("NorthboundUnavailable", err))
}

// refused reports whether a resource has been found not Ready as it is now.
func refused(obj object) bool {
	ready := conditions.Current(obj, conditions.Ready)
	return ready != nil && ready.Status == metav1.ConditionFalse
}

// underway is the state of a resource that waits.
func underway(obj object) v1.ResourceState {
	if state := obj.ResourceStatus().State; state == v1.ACTIVE || state == v1.UPDATING {
		return v1.UPDATING
	}
	return v1.CREATING
}

// report repeats the outcome in the fields that cloudovn's clients read.
func report(obj object, state v1.ResourceState, outcome controllers.Outcome) controllers.Outcome {
	status := obj.ResourceStatus()
	status.State, status.Message, status.ObservedGeneration = state, "", obj.GetGeneration()
	if ready, _ := outcome.Ready(); state != v1.ACTIVE {
		status.Message = ready.Message
	}
	return outcome
}
