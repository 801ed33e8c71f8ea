// +kubebuilder:object:generate=true
// +groupName=openstack.repl.info

// Package v1beta1 holds the kinds of the openstack.repl.info API group. Their
// schemas extend openstack-fip-controller's, so all that it stored is valid.
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "openstack.repl.info", Version: "v1beta1"}

// The kinds' finalizers, which are openstack-fip-controller's.
const (
	FloatingIPFinalizer = "finalizer.floatingip.openstack.repl.info"
	AssociateFinalizer  = "finalizer.floatingipassociate.openstack.repl.info"
	SetFinalizer        = "finalizer.floatingipset.openstack.repl.info"
)

// SetKey is the annotation that names the Set of a FloatingIP or an Associate.
// A label with this key has the name too, shortened if it is too long.
const SetKey = "floatingip.netclaim.io/set"

// Attached is the type of the condition that says whether a FloatingIP is on
// the node that it is meant for. One that is meant for none lacks it.
const Attached = "Attached"

// A ReclaimPolicy says what becomes of an address that is no longer needed.
//
// +kubebuilder:validation:Enum=Delete;Retain
type ReclaimPolicy string

const (
	// Delete releases the address. It is the default.
	Delete ReclaimPolicy = "Delete"
	// Retain detaches the address and keeps it allocated.
	Retain ReclaimPolicy = "Retain"
)

// Allocation says where addresses come from, and what becomes of them.
type Allocation struct {
	// Network is the name or ID of an external network. A change does not
	// replace an address that is already allocated.
	// +kubebuilder:validation:MinLength=1
	Network string `json:"network"`

	// Subnet is the ID, name or CIDR of the network's subnet to allocate from.
	// A change does not replace an address that is already allocated.
	// +optional
	Subnet string `json:"subnet,omitempty"`

	// ReclaimPolicy is Delete, the default, to release an address that is no
	// longer needed, or Retain to detach it and keep it allocated.
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`
}

// AddToScheme registers the kinds and their lists.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&FloatingIP{}, &FloatingIPList{},
		&FloatingIPAssociate{}, &FloatingIPAssociateList{},
		&FloatingIPSet{}, &FloatingIPSetList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
