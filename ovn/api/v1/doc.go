// +kubebuilder:object:generate=true
// +groupName=controller.cloudovn.io

// Package v1 holds the kinds of the controller.cloudovn.io API group. They have
// cloudovn's names, and read what it stored.
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "controller.cloudovn.io", Version: "v1"}

// AddToScheme registers the kinds and their lists.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&VPC{}, &VPCList{}, &Subnet{}, &SubnetList{},
		&RouteTable{}, &RouteTableList{}, &UnderlayNetwork{}, &UnderlayNetworkList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
