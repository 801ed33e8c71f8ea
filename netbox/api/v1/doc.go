// +kubebuilder:object:generate=true
// +groupName=netbox.dev

// Package v1 holds the kinds of the netbox.dev API group. Their schemas are
// netbox-operator's, so both read what the other stored.
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "netbox.dev", Version: "v1"}

// AddToScheme registers the kinds and their lists.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&IpAddress{}, &IpAddressList{}, &IpAddressClaim{}, &IpAddressClaimList{},
		&Prefix{}, &PrefixList{}, &PrefixClaim{}, &PrefixClaimList{},
		&IpRange{}, &IpRangeList{}, &IpRangeClaim{}, &IpRangeClaimList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
