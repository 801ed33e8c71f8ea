package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// UnderlayNetwork is a physical network, or a VLAN on one, that VPCs can have
// an uplink on.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="VLAN",type=integer,JSONPath=`.spec.vlan`
// +kubebuilder:printcolumn:name="CIDRs",type=string,JSONPath=`.spec.cidrs`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type UnderlayNetwork struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   UnderlayNetworkSpec   `json:"spec"`
	Status UnderlayNetworkStatus `json:"status,omitempty"`
}

// UnderlayNetworkList is a list of UnderlayNetwork resources.
//
// +kubebuilder:object:root=true
type UnderlayNetworkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []UnderlayNetwork `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *UnderlayNetwork) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// ResourceStatus returns the fields that every status has.
func (o *UnderlayNetwork) ResourceStatus() *ResourceStatus { return &o.Status.ResourceStatus }

// UnderlayNetworkSpec describes an UnderlayNetwork.
type UnderlayNetworkSpec struct {
	// DefaultInterface is the hosts' NIC. It is only recorded.
	DefaultInterface string `json:"defaultInterface,omitempty"`
	// PhysicalNetwork is the key in the hosts' ovn-bridge-mappings. The default
	// is the resource's name.
	PhysicalNetwork string `json:"physicalNetwork,omitempty"`
	// VLAN is absent for untagged traffic.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4094
	VLAN int32 `json:"vlan,omitempty"`
	// CIDRs has at most one network for each family.
	// +kubebuilder:validation:MaxItems=2
	CIDRs []CIDR `json:"cidrs,omitempty"`
	// Gateways has at most one for each family. The default is the network
	// address plus one.
	// +kubebuilder:validation:MaxItems=2
	Gateways []string `json:"gateways,omitempty"`
	// AddressRanges are what uplinks may be given: addresses, CIDRs and ranges
	// such as 192.0.2.10-192.0.2.99. In a family that has none, each uplink
	// must name its address.
	// +kubebuilder:validation:MaxItems=256
	AddressRanges []string `json:"addressRanges,omitempty"`
	// GatewayChassis are the hosts that carry uplinks, best first, by their
	// system-id. An uplink needs at least one.
	// +kubebuilder:validation:MaxItems=32
	GatewayChassis []string `json:"gatewayChassis,omitempty"`
}

// UnderlayNetworkStatus is what an UnderlayNetwork has.
type UnderlayNetworkStatus struct {
	ResourceStatus `json:",inline"`
}
