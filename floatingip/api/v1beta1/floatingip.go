package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// FloatingIP keeps one floating IP in OpenStack.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.FloatingIP`
// +kubebuilder:printcolumn:name="Network",type=string,JSONPath=`.spec.network`
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.status.node`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.ID`,priority=1
// +kubebuilder:printcolumn:name="Port",type=string,JSONPath=`.status.PortID`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FloatingIP struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   FloatingIPSpec   `json:"spec"`
	Status FloatingIPStatus `json:"status,omitempty"`
}

// FloatingIPSpec is what a FloatingIP asks for.
//
// +kubebuilder:validation:XValidation:rule="has(self.address) ? has(oldSelf.address) && self.address == oldSelf.address : !has(oldSelf.address)",message="Field 'address' is immutable"
type FloatingIPSpec struct {
	Allocation `json:",inline"`

	// Address is a floating IP on the network that the project already has. It
	// is used in place of a new one, and never released.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Address string `json:"address,omitempty"`

	// Node is the Node to attach the address to. A Set fills it in. While it is
	// empty, a FloatingIPAssociate may name the Node.
	// +optional
	Node string `json:"node,omitempty"`

	// PortNetwork is the name or ID of the network of the port to use on Node,
	// for a server that has several.
	// +optional
	PortNetwork string `json:"portNetwork,omitempty"`
}

// FloatingIPStatus is what a FloatingIP got.
type FloatingIPStatus struct {
	// ID is the address's ID in Neutron.
	// +optional
	ID string `json:"ID"`

	// FloatingIP is the address.
	// +optional
	FloatingIP string `json:"FloatingIP"`

	// PortID is the port that the controller has attached the address to.
	// +optional
	PortID string `json:"PortID"`

	// Node is the Node of that port.
	Node string `json:"node,omitempty"`

	// Associate is the FloatingIPAssociate that holds the address.
	Associate string `json:"associate,omitempty"`

	// AssociateGeneration is its generation that the conditions speak of.
	AssociateGeneration int64 `json:"associateGeneration,omitempty"`

	// ObservedUID is the UID that the FloatingIP had when Associate was recorded.
	// It differs in a status that comes from a backup.
	ObservedUID types.UID `json:"observedUID,omitempty"`

	// Conditions has Ready and, if the address is meant for a Node, Attached.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// FloatingIPList is a list of FloatingIP resources.
//
// +kubebuilder:object:root=true
type FloatingIPList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FloatingIP `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *FloatingIP) Conditions() *[]metav1.Condition { return &o.Status.Conditions }
