package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RouteTable holds routes for the Subnets that name it. Those do not fall back
// on the VPC's main table.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="VPC",type=string,JSONPath=`.spec.vpc`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RouteTable struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RouteTableSpec   `json:"spec"`
	Status RouteTableStatus `json:"status,omitempty"`
}

// RouteTableList is a list of RouteTable resources.
//
// +kubebuilder:object:root=true
type RouteTableList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RouteTable `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *RouteTable) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// ResourceStatus returns the fields that every status has.
func (o *RouteTable) ResourceStatus() *ResourceStatus { return &o.Status.ResourceStatus }

// RouteTableSpec is what a RouteTable asks for.
type RouteTableSpec struct {
	// VPC names the VPC, which must admit this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="vpc is immutable"
	VPC string `json:"vpc"`
	// Routes apply beside those to connected networks. The longest prefix wins.
	// +kubebuilder:validation:MaxItems=4096
	Routes []Route `json:"routes,omitempty"`
}

// Route has a destination and exactly one of nextHops, uplink and blackhole.
type Route struct {
	// Destination is unique in its table.
	Destination CIDR `json:"destination"`
	// NextHops are addresses in the VPC's subnets or underlay network. Two or
	// more share the traffic.
	// +kubebuilder:validation:MaxItems=32
	NextHops []string `json:"nextHops,omitempty"`
	// Uplink sends packets to the underlay network's gateway.
	Uplink bool `json:"uplink,omitempty"`
	// Blackhole drops them.
	Blackhole bool `json:"blackhole,omitempty"`
}

// RouteTableStatus is what a RouteTable has.
type RouteTableStatus struct {
	ResourceStatus `json:",inline"`
}
