package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PoolSpec says where a pool's addresses come from, and how machines use them.
//
// +kubebuilder:validation:XValidation:rule="has(self.addresses) != has(self.netbox)",message="set either addresses or netbox"
// +kubebuilder:validation:XValidation:rule="has(self.netbox) == has(oldSelf.netbox)",message="a pool cannot change between addresses and netbox; make another pool"
// +kubebuilder:validation:XValidation:rule="!has(self.netbox) || !has(self.excludedAddresses) || size(self.excludedAddresses) == 0",message="NetBox chooses the addresses of this pool, so it cannot have excludedAddresses; record them in NetBox"
// +kubebuilder:validation:XValidation:rule="!has(self.netbox) || !has(self.network)",message="a NetBox pool has no network; use netbox.vrf"
type PoolSpec struct {
	// Addresses lists addresses, ranges (first-last) and CIDRs of one subnet.
	// The gateway and the subnet's network and broadcast address are kept back.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10000
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// ExcludedAddresses lists addresses, ranges and CIDRs to leave out.
	// +kubebuilder:validation:MaxItems=10000
	// +optional
	ExcludedAddresses []string `json:"excludedAddresses,omitempty"`

	// NetBox has NetBox choose the addresses, in place of Addresses.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="netbox is immutable, since it identifies the addresses in NetBox; make another pool"
	// +optional
	NetBox *NetBoxSource `json:"netbox,omitempty"`

	// Prefix is the length of the subnet's prefix, as machines configure it.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=128
	Prefix int32 `json:"prefix"`

	// Gateway is passed on to machines, and never handed out.
	// +optional
	Gateway string `json:"gateway,omitempty"`

	// FixedAddresses are kept for claims of given names.
	// +kubebuilder:validation:MaxItems=2000
	// +optional
	FixedAddresses []FixedAddress `json:"fixedAddresses,omitempty"`

	// ReuseDelay is how long a released address is kept from other claims,
	// such as 90s or 1h30m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,3})?(ms|s|m|h))+)$`
	// +optional
	ReuseDelay *metav1.Duration `json:"reuseDelay,omitempty"`

	// Network names a separate address space, such as a site behind NAT. Pools
	// of one network never hand out the same address, even if they overlap.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Network string `json:"network,omitempty"`
}

// NetBoxSource is a prefix in NetBox.
type NetBoxSource struct {
	// Prefix is the CIDR of the prefix to take addresses from.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Prefix string `json:"prefix"`

	// Instance goes into the marks on NetBox's objects. Choose a name that no
	// other management cluster on this NetBox uses; it moves with the pool.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Instance string `json:"instance"`

	// SecretName names a Secret in an IPPool's namespace, with the keys url,
	// token and, if needed, ca.crt. A GlobalIPPool has none, and uses the
	// controller's NetBox.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.trim().matches('^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')",message="must be the name of a Secret, in lower case and without a namespace"
	// +optional
	SecretName string `json:"secretName,omitempty"`

	// VRF names the prefix's VRF. Without it the prefix is the one in the
	// global table, or else the only one.
	// +kubebuilder:validation:MaxLength=100
	// +optional
	VRF string `json:"vrf,omitempty"`

	// Tenant names the tenant of the addresses.
	// +kubebuilder:validation:MaxLength=100
	// +optional
	Tenant string `json:"tenant,omitempty"`

	// HashField is the custom field for the marks, by default
	// netboxOperatorRestorationHash.
	// +kubebuilder:validation:MaxLength=50
	// +optional
	HashField string `json:"hashField,omitempty"`
}

// FixedAddress is the address for claims of one name.
type FixedAddress struct {
	// ClaimName is the name of the IPAddressClaim.
	// +kubebuilder:validation:MinLength=1
	ClaimName string `json:"claimName"`

	// Namespace is the claim's. Only a GlobalIPPool needs it.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Address is in the pool's subnet or NetBox prefix. It need not be among
	// the pool's Addresses.
	Address string `json:"address"`
}

// PoolStatus is what the controller has seen. No address depends on it.
type PoolStatus struct {
	// Conditions are Ready and AddressesInRange.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Addresses counts the pool's addresses.
	// +optional
	Addresses AddressCounts `json:"addresses,omitzero"`

	// Recorded lists the fixed addresses that the pool keeps in NetBox, and
	// former ones that are still in use.
	// +optional
	Recorded []FixedAddress `json:"recorded,omitempty"`
}

// AddressCounts are exact decimal numbers, in strings because an IPv6 subnet
// has more addresses than an integer holds. Total is Used + Free + Reserved.
type AddressCounts struct {
	// Total is how many addresses the pool has.
	Total string `json:"total"`
	// Used is how many of them its IPAddresses hold, cooling ones included.
	Used string `json:"used"`
	// Free is how many a new claim can get.
	Free string `json:"free"`
	// Reserved is how many are fixed for absent claims, or taken through
	// another pool or by another user of NetBox.
	Reserved string `json:"reserved"`
	// Cooling is how many are released and wait out the reuse delay.
	Cooling string `json:"cooling"`
	// OutOfRange is how many of its IPAddresses the pool no longer covers.
	OutOfRange string `json:"outOfRange"`
}
