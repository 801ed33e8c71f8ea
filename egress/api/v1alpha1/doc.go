// +kubebuilder:object:generate=true
// +groupName=redhatcop.redhat.io

// Package v1alpha1 holds EgressIPAM. It accepts all that
// egressip-ipam-operator's kind does, and IPv6.
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of the kind.
var GroupVersion = schema.GroupVersion{Group: "redhatcop.redhat.io", Version: "v1alpha1"}

// AddToScheme registers the kind and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &EgressIPAM{}, &EgressIPAMList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
