// +kubebuilder:object:generate=true
// +groupName=baremetal.netclaim.io

// Package v1alpha1 holds the kinds of the baremetal.netclaim.io API group. They
// share their names with Kanod's kinds, but not their schemas.
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: "baremetal.netclaim.io", Version: "v1alpha1"}

// AddToScheme registers the kinds and their lists.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&Baremetaldef{}, &BaremetaldefList{}, &Pooldef{}, &PooldefList{}, &PoolUser{}, &PoolUserList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
