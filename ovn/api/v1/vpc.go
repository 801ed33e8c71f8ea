package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// VPC is an isolated, routed network: an OVN router of the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="CIDRs",type=string,JSONPath=`.spec.cidrs`
// +kubebuilder:printcolumn:name="Uplink",type=string,JSONPath=`.status.uplinkAddresses`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type VPC struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   VPCSpec   `json:"spec"`
	Status VPCStatus `json:"status,omitempty"`
}

// VPCList is a list of VPC resources.
//
// +kubebuilder:object:root=true
type VPCList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []VPC `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *VPC) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// ResourceStatus returns the fields that every status has.
func (o *VPC) ResourceStatus() *ResourceStatus { return &o.Status.ResourceStatus }

// AllNamespaces in a VPC's namespaces admits everyone.
const AllNamespaces = "*"

// VPCSpec is what a VPC asks for.
type VPCSpec struct {
	// CIDRs are the disjoint blocks, of either family, that subnets lie in.
	// Different VPCs may overlap. A block in use cannot be removed.
	// +kubebuilder:validation:MaxItems=64
	CIDRs []CIDR `json:"cidrs,omitempty"`
	// Namespaces may attach Subnets and RouteTables; "*" means all.
	// +required
	Namespaces []string `json:"namespaces"`
	// Routes are the main table, for subnets that name no other.
	// +kubebuilder:validation:MaxItems=4096
	Routes []Route `json:"routes,omitempty"`
	// Uplink connects the VPC to a physical network.
	Uplink *Uplink `json:"uplink,omitempty"`
}

// Uplink is a VPC's port on an UnderlayNetwork. The main table gets a default
// route to that network's gateway.
type Uplink struct {
	// UnderlayNetwork names the network.
	// +kubebuilder:validation:MinLength=1
	UnderlayNetwork string `json:"underlayNetwork"`
	// Addresses has at most one for each family. Any other family that the VPC
	// and the network share gets the lowest free address.
	// +kubebuilder:validation:MaxItems=2
	Addresses []string `json:"addresses,omitempty"`
	// SNAT gives outbound packets the uplink's address, and keeps the underlay
	// network from reaching private addresses.
	// +kubebuilder:default=true
	SNAT *bool `json:"snat,omitempty"`
}

// VPCStatus is what a VPC has.
type VPCStatus struct {
	ResourceStatus `json:",inline"`

	// LogicRouterName is the name of the router.
	LogicRouterName string `json:"logicRouterName,omitempty"`
	// UplinkAddresses are the uplink's, IPv4 first.
	UplinkAddresses []string `json:"uplinkAddresses,omitempty"`
	// UplinkNetwork is the UnderlayNetwork that they are in.
	UplinkNetwork string `json:"uplinkNetwork,omitempty"`
}
