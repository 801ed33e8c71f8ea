// Package baremetal holds the rules for lending servers to tenants' pools as
// Metal3 BareMetalHosts: who owns a pause, which hosts match, what the quota
// allows, which hosts are idle, and when one must be quarantined.
//
// Nothing here does I/O or reads a clock. [Plan] is the place to start.
// Package redfish is the [Backend], a proxy between tenants and BMCs;
// redfishtest simulates a BMC, and baremetalctrl is the broker that applies
// these rules.
package baremetal

import "github.com/netclaim/netclaim/baremetal/api/v1alpha1"

// The names that Metal3 and Kanod use.
const (
	// BmhPausedAnnotation stops Metal3 from acting on a BareMetalHost, whatever
	// its value.
	BmhPausedAnnotation = "baremetalhost.metal3.io/paused"
	// BmhPausedAnnotationValue marks a pause as ours.
	BmhPausedAnnotationValue = "kanod.io/bmpool"
	// KanodPoolnameAnnotation names a BareMetalHost's pool. It grants nothing.
	KanodPoolnameAnnotation string = "kanod.io/poolname"
	// MilliResyncPeriod is the milliseconds between looks at what no watch
	// shows, such as a BMC that is powering off.
	MilliResyncPeriod = 5000
)

// The annotations and the finalizer that the broker stores.
const (
	// NetworkAnnotationKey holds a BareMetalHost's [NetworkAnnotation].
	NetworkAnnotationKey = "baremetal.netclaim.io/network"
	// LeaseAnnotation holds a lease's id, on its Baremetaldef, BareMetalHost
	// and Secret. A Baremetaldef that has it but no lease is quarantined.
	LeaseAnnotation = "baremetal.netclaim.io/lease"
	// PoolAnnotation holds the pool's namespace/name, beside [LeaseAnnotation]
	// on a Baremetaldef.
	PoolAnnotation = "baremetal.netclaim.io/pool"
	// LabelsAnnotation lists the labels that a BareMetalHost got from its
	// Baremetaldef, so that they can be taken off again.
	LabelsAnnotation = "baremetal.netclaim.io/labels"
	// ClearQuarantineAnnotation ends a Baremetaldef's quarantine when it is set
	// to the id of its last lease.
	ClearQuarantineAnnotation = "baremetal.netclaim.io/clear-quarantine"
	// Finalizer holds a Baremetaldef, Pooldef or PoolUser that has leases.
	Finalizer = "baremetal.netclaim.io/leases"
)

// A Label is one constraint of a pool: a Kubernetes selector expression.
type Label = v1alpha1.Label
