package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Phase is where a server stands.
//
// +kubebuilder:validation:Enum=Free;Leased;Releasing;Quarantined
type Phase string

// The phases.
const (
	Free        Phase = "Free"
	Leased      Phase = "Leased"
	Releasing   Phase = "Releasing"
	Quarantined Phase = "Quarantined"
)

// A Loan names one lending of a server.
type Loan struct {
	// ID is random, and marks the BareMetalHost and Secret made for it.
	ID string `json:"id"`

	// Pool is the Pooldef that asked.
	// +optional
	Pool PoolReference `json:"pool,omitzero"`

	// User is the PoolUser whose quota it counts against.
	User string `json:"user,omitempty"`

	// HostUID is the BareMetalHost's, once that has been made.
	HostUID types.UID `json:"hostUID,omitempty"`
}

// A PoolReference names a Pooldef.
type PoolReference struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid,omitempty"`
}

// A Lease is a loan that has not ended.
type Lease struct {
	Loan `json:",inline"`

	// Since is when it was granted.
	Since metav1.MicroTime `json:"since"`

	// ServerUID is the Baremetaldef's. It differs after a restore from backup,
	// until the pool and the BareMetalHost are back too.
	ServerUID types.UID `json:"serverUID,omitempty"`

	// PasswordHash is the SHA-256 of the random password for the proxy.
	PasswordHash string `json:"passwordHash,omitempty"`

	// Vlans are the pool's, as last allowed. Unlike the annotation on the
	// BareMetalHost, they are beyond the tenant's reach.
	Vlans map[string]string `json:"vlans,omitempty"`

	// CleaningDisabled is set for good once the BareMetalHost has been seen
	// with automatedCleaningMode disabled.
	CleaningDisabled bool `json:"cleaningDisabled,omitempty"`

	// Problem is what stands in the way in the pool's namespace. The pool shows it.
	Problem *Cause `json:"problem,omitempty"`

	// Release is set once the lease is ending.
	Release *Release `json:"release,omitempty"`
}

// A Release is the progress of a lease's end.
type Release struct {
	// Orderly means that the broker began it, and not someone else by deleting
	// the BareMetalHost.
	Orderly bool `json:"orderly,omitempty"`

	// Revoked means that the tenant's access has ended.
	Revoked bool `json:"revoked,omitempty"`

	// Late means that the BareMetalHost outlived the deadline.
	Late bool `json:"late,omitempty"`
}

// A Quarantine keeps a server from being lent after a loan.
type Quarantine struct {
	Loan  `json:",inline"`
	Cause `json:",inline"`
}

// A Cause is a CamelCase reason and a sentence.
type Cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}
