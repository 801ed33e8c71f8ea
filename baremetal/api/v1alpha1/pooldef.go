package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A Pooldef asks for servers, which appear beside it as BareMetalHosts.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
// +kubebuilder:printcolumn:name=User,type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name=Desired,type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name=Hosts,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Pooldef struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PooldefSpec `json:"spec"`
	// +optional
	Status PooldefStatus `json:"status,omitzero"`
}

// Conditions returns the conditions in the status.
func (p *Pooldef) Conditions() *[]metav1.Condition { return &p.Status.Conditions }

// A PooldefList is a list of Pooldefs.
//
// +kubebuilder:object:root=true
type PooldefList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Pooldef `json:"items"`
}

// A Label is one Kubernetes selector expression, such as "rack=a1", "gpu" or
// "gen in (4,5)".
type Label struct {
	// +kubebuilder:validation:MaxLength=4096
	Label string `json:"label"`
}

// PooldefSpec is what a tenant asks for.
type PooldefSpec struct {
	// User is the PoolUser that the servers are lent to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="user is immutable"
	User string `json:"user"`

	// CredentialsName is a Secret beside this resource, with that user's
	// password under the key password.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	CredentialsName string `json:"credentialsName"`

	// Replicas is how many servers the pool wants.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	Replicas int32 `json:"replicas"`

	// Constraints must all match the labels of a server that joins the pool.
	// +kubebuilder:validation:MaxItems=64
	Constraints []Label `json:"constraints,omitempty"`

	// Vlans maps names to VLAN ids, for the network annotation.
	// +kubebuilder:validation:MaxProperties=256
	Vlans map[string]intstr.IntOrString `json:"vlans,omitempty"`

	// Paused pauses the BareMetalHosts, and keeps the pool at its size.
	Paused bool `json:"paused,omitempty"`
}

// PooldefStatus is what a pool has. The broker writes it and never reads it.
type PooldefStatus struct {
	// Replicas counts the leases, without those that are being released.
	// +optional
	// +kubebuilder:default=0
	Replicas int32 `json:"replicas"`

	// ReadyReplicas counts those whose BareMetalHost and Secret are in place.
	// +optional
	// +kubebuilder:default=0
	ReadyReplicas int32 `json:"readyReplicas"`

	// Hosts names the servers that Replicas counts, in order.
	Hosts []string `json:"hosts,omitempty"`

	// Conditions has Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
