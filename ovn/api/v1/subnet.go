package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Subnet is a switch on a VPC's router, which workloads attach to.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="VPC",type=string,JSONPath=`.spec.vpc`
// +kubebuilder:printcolumn:name="CIDRs",type=string,JSONPath=`.status.cidrs`
// +kubebuilder:printcolumn:name="Switch",type=string,JSONPath=`.status.logicSwitchName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Subnet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   SubnetSpec   `json:"spec"`
	Status SubnetStatus `json:"status,omitempty"`
}

// SubnetList is a list of Subnet resources.
//
// +kubebuilder:object:root=true
type SubnetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Subnet `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *Subnet) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// ResourceStatus returns the fields that every status has.
func (o *Subnet) ResourceStatus() *ResourceStatus { return &o.Status.ResourceStatus }

// SubnetSpec is what a Subnet asks for. It needs cidrs or a prefix length.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.vpc) || has(self.cidrs) == has(oldSelf.cidrs)",message="cidrs is immutable"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.ipv4PrefixLength) || has(self.ipv4PrefixLength)",message="ipv4PrefixLength cannot be removed"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.ipv6PrefixLength) || has(self.ipv6PrefixLength)",message="ipv6PrefixLength cannot be removed"
type SubnetSpec struct {
	// VPC names the VPC, which must admit this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="vpc is immutable"
	VPC string `json:"vpc"`
	// CIDRs has at most one network for each family, within a block of the VPC.
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cidrs is immutable"
	CIDRs []CIDR `json:"cidrs,omitempty"`
	// IPv4PrefixLength takes the lowest free IPv4 prefix of this length, if
	// cidrs has none. It can be added later, but not changed.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=30
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="ipv4PrefixLength is immutable"
	IPv4PrefixLength int32 `json:"ipv4PrefixLength,omitempty"`
	// IPv6PrefixLength is the same for IPv6.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=126
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="ipv6PrefixLength is immutable"
	IPv6PrefixLength int32 `json:"ipv6PrefixLength,omitempty"`
	// Gateways has at most one for each family. The default is the network
	// address plus one.
	// +kubebuilder:validation:MaxItems=2
	Gateways []string `json:"gateways,omitempty"`
	// RouteTable names a RouteTable of the same namespace and VPC, to use in
	// place of the VPC's main table.
	RouteTable string `json:"routeTable,omitempty"`
	// MTU is announced by DHCP and router advertisements.
	// +kubebuilder:default=1400
	// +kubebuilder:validation:Minimum=576
	// +kubebuilder:validation:Maximum=65535
	MTU int32 `json:"mtu,omitempty"`
	// DHCP turns DHCP on, also if it is empty: `dhcp: {}`.
	DHCP *DHCP `json:"dhcp,omitempty"`
}

// DHCP configures a subnet's DHCPv4 and DHCPv6.
type DHCP struct {
	// LeaseSeconds is the length of an IPv4 lease.
	// +kubebuilder:default=3600
	// +kubebuilder:validation:Minimum=1
	LeaseSeconds int32 `json:"leaseSeconds,omitempty"`
	// DNSServers are addresses in the subnet's families.
	// +kubebuilder:validation:MaxItems=8
	DNSServers []string `json:"dnsServers,omitempty"`
}

// SubnetStatus is what a Subnet has.
type SubnetStatus struct {
	ResourceStatus `json:",inline"`

	// CIDRs are the subnet's networks, IPv4 first.
	CIDRs []CIDR `json:"cidrs,omitempty"`
	// Gateways are the router's addresses in them.
	Gateways []string `json:"gateways,omitempty"`
	// LogicSwitchName is the switch to add workload ports to.
	LogicSwitchName string `json:"logicSwitchName,omitempty"`
	// DHCPv4Options is the UUID for those ports' dhcpv4_options.
	DHCPv4Options string `json:"dhcpv4Options,omitempty"`
	// DHCPv6Options is the UUID for their dhcpv6_options.
	DHCPv6Options string `json:"dhcpv6Options,omitempty"`
}
