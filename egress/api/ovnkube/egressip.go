// +kubebuilder:object:generate=true
// +groupName=k8s.ovn.org
// +versionName=v1

// Package ovnkube holds OVN-Kubernetes' EgressIP, so that using it does not
// take that project's Go module. The CRD is the network plugin's to install.
package ovnkube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of the kind.
var GroupVersion = schema.GroupVersion{Group: "k8s.ovn.org", Version: "v1"}

// AddToScheme registers the kind and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &EgressIP{}, &EgressIPList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}

// An EgressIP makes pods leave the cluster from given addresses. Its status is
// no subresource, so patch it rather than replace it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=egressips,scope=Cluster
// +kubebuilder:printcolumn:name=Addresses,type=string,JSONPath=`.spec.egressIPs`
type EgressIP struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   EgressIPSpec    `json:"spec"`
	Status *EgressIPStatus `json:"status,omitempty"`
}

// EgressIPSpec has the addresses and picks the pods.
type EgressIPSpec struct {
	// EgressIPs may be of both families.
	EgressIPs []string `json:"egressIPs"`
	// NamespaceSelector picks namespaces. Empty means all.
	NamespaceSelector metav1.LabelSelector `json:"namespaceSelector"`
	// PodSelector narrows their pods. Empty means all.
	// +optional
	PodSelector metav1.LabelSelector `json:"podSelector,omitzero"`
}

// EgressIPStatus is written by the plugin.
type EgressIPStatus struct {
	// Items has only the addresses that a node carries.
	Items []Placement `json:"items"`
}

// A Placement says that Node carries EgressIP.
type Placement struct {
	EgressIP string `json:"egressIP"`
	Node     string `json:"node"`
}

// EgressIPList is a list of EgressIPs.
//
// +kubebuilder:object:root=true
type EgressIPList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []EgressIP `json:"items"`
}
