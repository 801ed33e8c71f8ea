package netboxctrl

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
)

// needsFinalizer keeps ours on a claim only until a child has taken over its
// object, because netbox-operator could not take it off. For as long, it notes
// each tenant that the claim has had, since each gives another hash.
func (r *claims[C, R]) needsFinalizer(ctx context.Context, claim C) bool {
	child, relation, _ := r.findChild(ctx, claim) // sync reports the error
	tenants := tenantsOf(claim)
	if relation == own && metav1.IsControlledBy(child, claim) && (r.status(child).ID != 0 || tenants == nil) {
		delete(claim.GetAnnotations(), netbox.TenantsAnnotationName)
		return r.kind == netbox.Range // netbox-operator's own, which stays
	}
	if tenant := claim.Details().Tenant; !slices.Contains(tenants, tenant) {
		text, _ := json.Marshal(append(tenants, tenant)) // strings always encode
		annotate(claim, netbox.TenantsAnnotationName, string(text))
	}
	return true
}

func tenantsOf(claim object) (tenants []string) {
	if json.Unmarshal([]byte(claim.GetAnnotations()[netbox.TenantsAnnotationName]), &tenants) != nil {
		return nil
	}
	return tenants
}

func (r *claims[C, R]) finalize(ctx context.Context, claim C) controllers.Outcome {
	r.waitlist.Leave(client.ObjectKeyFromObject(claim))
	gone := controllers.Done("", "")
	child, relation, err := r.findChild(ctx, claim)
	switch {
	case err != nil:
	case relation == own && (!metav1.IsControlledBy(child, claim) || controllerutil.ContainsFinalizer(claim, metav1.FinalizerOrphanDependents)):
		return gone // the child is to outlive the claim
	case relation == own:
		// The child then releases the object, and finds the claim's last word.
		if _, err = r.updateChild(ctx, claim, child); err == nil {
			err = r.deleteChild(ctx, child)
		}
		if err == nil {
			return controllers.Pending()
		}
	case relation == leaving && controllerutil.ContainsFinalizer(child, r.finalizer):
		if c := conditions.Current(child, conditions.Ready); c != nil && c.Reason == r.notDeleted {
			return controllers.Waiting(r.notReady, c.Message).After(0)
		}
		return controllers.Pending()
	case claim.Details().PreserveInNetbox:
		return gone
	default:
		// An invalid claim was never given anything.
		if err = r.netbox.Release(ctx, r.request(claim)); err == nil || errors.Is(err, netbox.ErrInvalid) {
			parent, _ := netip.ParsePrefix(r.wish(claim).Parent) // zero for a selector
			r.freed(parent)
			return gone
		}
	}
	return outcomeOf(r.notReady, err)
}
