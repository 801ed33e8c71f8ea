package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A VM wants an address from a prefix. With controller-gen, the deep copies and
// crd.yaml would be generated.
type VM struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Prefix string `json:"prefix"`
	} `json:"spec"`
	Status struct {
		Address    string             `json:"address,omitempty"`
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status"`
}

// Conditions tells the loop where to put Ready.
func (vm *VM) Conditions() *[]metav1.Condition { return &vm.Status.Conditions }

// DeepCopyObject implements runtime.Object.
func (vm *VM) DeepCopyObject() runtime.Object {
	c := *vm
	c.ObjectMeta, c.Status.Conditions = *vm.DeepCopy(), slices.Clone(vm.Status.Conditions)
	return &c
}

// VMList is a list of VMs.
type VMList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []VM `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *VMList) DeepCopyObject() runtime.Object {
	c := *l
	c.Items = make([]VM, len(l.Items))
	for i := range l.Items {
		c.Items[i] = *l.Items[i].DeepCopyObject().(*VM)
	}
	return &c
}

func addToScheme(s *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	s.AddKnownTypes(version, &VM{}, &VMList{})
	metav1.AddToGroupVersion(s, version)
	return nil
}
