package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FloatingIPAssociate attaches a FloatingIP to a Node. Deleting it detaches
// the address, which stays allocated.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="FloatingIP",type=string,JSONPath=`.spec.floatingIP`
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.spec.node`
// +kubebuilder:printcolumn:name="Address",type=string,JSONPath=`.status.address`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FloatingIPAssociate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   FloatingIPAssociateSpec   `json:"spec"`
	Status FloatingIPAssociateStatus `json:"status,omitempty"`
}

// FloatingIPAssociateSpec is what a FloatingIPAssociate asks for.
type FloatingIPAssociateSpec struct {
	// FloatingIP is the name of a FloatingIP in the same namespace.
	// +kubebuilder:validation:MinLength=1
	FloatingIP string `json:"floatingIP"`

	// Node is the name of a Node. A change moves the address.
	// +kubebuilder:validation:MinLength=1
	Node string `json:"node"`

	// PortNetwork is the name or ID of the network of the port to use, for a
	// server that has several.
	// +optional
	PortNetwork string `json:"portNetwork,omitempty"`
}

// FloatingIPAssociateStatus is what a FloatingIPAssociate got.
type FloatingIPAssociateStatus struct {
	// FloatingIP stays empty, because openstack-fip-controller neither attaches
	// nor detaches if it is set. See Address.
	FloatingIP string `json:"floatingIP,omitempty"`

	// Address is the address, while it is attached to the Node.
	Address string `json:"address,omitempty"`

	// Conditions has Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// FloatingIPAssociateList is a list of FloatingIPAssociate resources.
//
// +kubebuilder:object:root=true
type FloatingIPAssociateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FloatingIPAssociate `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *FloatingIPAssociate) Conditions() *[]metav1.Condition { return &o.Status.Conditions }
