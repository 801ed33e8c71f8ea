package baremetalctrl

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/controllers"
)

var deleting = controllers.Waiting(string(v1alpha1.Releasing), "Metal3 is deleting the BareMetalHost")

// releasing takes a lease from its BareMetalHost's deletion to its end.
func (t *turn) releasing(ctx context.Context) controllers.Outcome {
	lease := t.def.Status.Lease
	if !lease.Release.Revoked {
		return t.withdraw(ctx)
	}
	if outcome, ok := t.cleanUp(ctx, lease.Loan); !ok {
		return outcome
	}
	if q := baremetal.QuarantineAfter(lease, t.def.Spec.Reclaim); q != nil {
		t.def.Status.Lease, t.def.Status.Quarantine = nil, q
		return t.inQuarantine()
	}
	return t.setFree(ctx)
}

// withdraw has the host deleted, and revokes the tenant's access once it is
// gone or overdue.
func (t *turn) withdraw(ctx context.Context) controllers.Outcome {
	lease := t.def.Status.Lease
	// The cache might hide our own deletion, or a host that we have just made.
	host, _, err := t.findHost(ctx, t.broker.live, lease.Loan)
	switch {
	case err != nil:
		return kubernetesError(err)
	case record(lease, host):
		return controllers.Pending()
	case host == nil:
	case host.DeletionTimestamp != nil:
		if left := time.Until(host.DeletionTimestamp.Add(t.broker.opts.ReleaseDeadline)); left > 0 {
			return deleting.After(left)
		}
		lease.Release.Late = true
	case !lease.Release.Orderly: // the tenant has put a copy in its place
	case !usageOf(host).Idle():
		lease.Release = nil
		return controllers.Pending()
	default:
		err := t.Delete(ctx, host, client.Preconditions{UID: &host.UID, ResourceVersion: &host.ResourceVersion})
		if apierrors.IsConflict(err) {
			lease.Release = nil
			return controllers.Pending()
		} else if client.IgnoreNotFound(err) != nil {
			return kubernetesError(err)
		}
		return deleting.After(resync)
	}
	lease.Release.Revoked, lease.PasswordHash = true, ""
	t.broker.admit(t.def.Name, lease, t.bmc)
	return watched(string(v1alpha1.Releasing), "the tenant's access is revoked")
}

// cleanUp resets the machine and deletes the loan's Secret.
func (t *turn) cleanUp(ctx context.Context, loan v1alpha1.Loan) (_ controllers.Outcome, ok bool) {
	if t.bmc == (baremetal.BMC{}) {
		return *t.fault, false
	}
	switch err := t.broker.reset(ctx, t.bmc); {
	case ctx.Err() != nil:
		return controllers.Pending(), false
	case errors.Is(err, baremetal.ErrNotYet):
		return controllers.Waiting(string(v1alpha1.Releasing), err.Error()).After(resync), false
	case err != nil:
		return controllers.Waiting("BMCError", err.Error()).After(resync), false
	}
	if loan.Pool.Namespace != "" {
		if err := t.deleteSecret(ctx, loan); err != nil {
			return kubernetesError(err), false
		}
	}
	return controllers.Pending(), true
}

// setFree drops the annotations before the status, since an id that was left
// alone would read as a lost lease.
func (t *turn) setFree(ctx context.Context) controllers.Outcome {
	if _, err := controllers.Patch(ctx, t.Client, t.def, func() {
		delete(t.def.Annotations, baremetal.LeaseAnnotation)
		delete(t.def.Annotations, baremetal.PoolAnnotation)
	}); err != nil {
		return kubernetesError(err)
	}
	t.def.Status.Lease, t.def.Status.Quarantine = nil, nil
	return t.free()
}

// quarantined waits for the administrator, and then for the old host to go.
func (t *turn) quarantined(ctx context.Context) controllers.Outcome {
	loan := t.def.Status.Quarantine.Loan
	if strings.TrimSpace(t.def.Annotations[baremetal.ClearQuarantineAnnotation]) != loan.ID {
		return t.inQuarantine()
	}
	if loan.Pool.Namespace != "" {
		if host, _, err := t.findHost(ctx, t.broker.live, loan); err != nil {
			return kubernetesError(err)
		} else if host != nil {
			return watched("OldHostExists", "the quarantine ends once BareMetalHost %s is gone", client.ObjectKeyFromObject(host))
		}
	}
	if outcome, ok := t.cleanUp(ctx, loan); !ok {
		return outcome
	}
	return t.setFree(ctx)
}

func (t *turn) inQuarantine() controllers.Outcome {
	q := t.def.Status.Quarantine
	return watched(string(v1alpha1.Quarantined), "%s. Check it, then run: kubectl annotate --overwrite -n %s baremetaldef %s %s=%s",
		q.Message, t.def.Namespace, t.def.Name, baremetal.ClearQuarantineAnnotation, q.ID)
}
