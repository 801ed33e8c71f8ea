// +kubebuilder:object:generate=true
// +groupName=ipam.netclaim.io

// Package v1alpha1 holds the kinds of the ipam.netclaim.io API group: the pools
// that Cluster API's IPAddressClaims refer to.
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "ipam.netclaim.io", Version: "v1alpha1"}

// The kinds, as a claim's poolRef names them.
const (
	IPPoolKind       = "IPPool"
	GlobalIPPoolKind = "GlobalIPPool"
)

// Finalizers that the controller sets.
const (
	// ClaimFinalizer holds an IPAddressClaim until its address is released.
	ClaimFinalizer = "ipam.netclaim.io/release-address"
	// AddressFinalizer holds an IPAddress while it is in use or cooling.
	AddressFinalizer = "ipam.cluster.x-k8s.io/protect-address"
	// PoolFinalizer holds a NetBox pool while claims need it to release their
	// addresses. Its Secret gets this name with a suffix for each pool.
	PoolFinalizer = "ipam.netclaim.io/netbox-pool"
)

// Annotations that the controller sets.
const (
	// AddressAnnotation, on a claim of an in-cluster pool, records its address
	// before the IPAddress is made, so that the claim alone can be restored.
	AddressAnnotation = "ipam.netclaim.io/address"
	// ReleasedAnnotation, on an IPAddress, is when its claim let go of it, in
	// RFC 3339. It stays until the pool's reuse delay has passed.
	ReleasedAnnotation = "ipam.netclaim.io/released-at"
	// NetworkAnnotation, on an IPAddress, is its pool's network, if that has a
	// name. It counts while there is no such pool.
	NetworkAnnotation = "ipam.netclaim.io/network"
	// NetBoxIDAnnotation, on an IPAddress, is the ID of its object in NetBox.
	NetBoxIDAnnotation = "ipam.netclaim.io/netbox-id"
)

// The keys of the Secret that [NetBoxSource.SecretName] names.
const (
	SecretURLKey   = "url"
	SecretTokenKey = "token"
	// SecretCAKey is optional, and replaces the system's roots.
	SecretCAKey = "ca.crt"
)

// AddToScheme registers the kinds and their lists.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &IPPool{}, &IPPoolList{}, &GlobalIPPool{}, &GlobalIPPoolList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
