package baremetal

import (
	"fmt"
	"strings"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

const (
	detachedAnnotation = "baremetalhost.metal3.io/detached"
	nodeReuseLabel     = "infrastructure.cluster.x-k8s.io/node-reuse"
)

// Usage is what a BareMetalHost tells of its use. The zero Usage is that of a
// new one, which is idle.
type Usage struct {
	Labels, Annotations map[string]string
	// State is status.provisioning.state.
	State string
	// The others say which fields of the spec are set.
	ConsumerRef, Image, CustomDeploy, ExternallyProvisioned bool
}

// Busy says why the host may not be released, or returns "" if it is idle.
func (u Usage) Busy() string {
	holder, paused := u.Annotations[BmhPausedAnnotation]
	_, detached := u.Annotations[detachedAnnotation]
	_, booked := u.Labels[nodeReuseLabel]
	switch {
	case u.ConsumerRef:
		return "has a consumerRef"
	case u.Image:
		return "has an image"
	case u.CustomDeploy:
		return "has a customDeploy"
	case u.ExternallyProvisioned:
		return "is externally provisioned"
	case detached:
		return "is detached"
	case paused && holder != BmhPausedAnnotationValue:
		return fmt.Sprintf("is paused by %q", holder)
	case booked:
		return "has the label " + nodeReuseLabel
	}
	switch u.State {
	case "", "registering", "inspecting", "preparing", "available", "ready":
		return ""
	}
	return "is in state " + u.State
}

// Idle reports whether the host may be released.
func (u Usage) Idle() bool { return u.Busy() == "" }

// QuarantineAfter returns the quarantine that a server goes into when its
// lease has ended, or nil if it is free to be lent again.
func QuarantineAfter(lease *v1alpha1.Lease, reclaim v1alpha1.Reclaim) *v1alpha1.Quarantine {
	q := &v1alpha1.Quarantine{Loan: lease.Loan}
	switch {
	case lease.Release == nil || !lease.Release.Orderly:
		q.Reason, q.Message = "HostDeleted", "someone else deleted its BareMetalHost"
	case lease.Release.Late:
		q.Reason, q.Message = "DeadlineExceeded", "its BareMetalHost did not finish deleting in time"
	case lease.CleaningDisabled:
		q.Reason, q.Message = "CleaningDisabled", "the tenant disabled cleaning"
	case reclaim == v1alpha1.ReclaimManual:
		q.Reason, q.Message = "ManualReclaim", "spec.reclaim is Manual"
	default:
		return nil
	}
	return q
}

// QuarantineOf returns the quarantine that a server is in, or nil. A lease's id
// without the lease, as a restore from backup leaves it, is one.
func QuarantineOf(server *v1alpha1.Baremetaldef) *v1alpha1.Quarantine {
	id := server.Annotations[LeaseAnnotation]
	switch {
	case server.Status.Lease != nil:
		return nil
	case server.Status.Quarantine != nil || id == "":
		return server.Status.Quarantine
	}
	q := &v1alpha1.Quarantine{}
	q.ID, q.Reason, q.Message = id, "LeaseLost", "the status has lost its lease, so the server may still be in use"
	q.Pool.Namespace, q.Pool.Name, _ = strings.Cut(server.Annotations[PoolAnnotation], "/")
	return q
}

// PhaseOf returns the phase that follows from a server's lease and marks.
func PhaseOf(server *v1alpha1.Baremetaldef) v1alpha1.Phase {
	switch lease := server.Status.Lease; {
	case lease != nil && lease.Release != nil:
		return v1alpha1.Releasing
	case lease != nil:
		return v1alpha1.Leased
	case QuarantineOf(server) != nil:
		return v1alpha1.Quarantined
	}
	return v1alpha1.Free
}
