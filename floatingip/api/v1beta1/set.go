package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// FloatingIPSet gives every matching Node a floating IP, through a FloatingIP
// and a FloatingIPAssociate that it owns.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Network",type=string,JSONPath=`.spec.network`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.matching`
// +kubebuilder:printcolumn:name="Attached",type=integer,JSONPath=`.status.attached`
// +kubebuilder:printcolumn:name="Spare",type=integer,JSONPath=`.status.spare`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FloatingIPSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   FloatingIPSetSpec   `json:"spec"`
	Status FloatingIPSetStatus `json:"status,omitempty"`
}

// FloatingIPSetSpec is what a FloatingIPSet asks for. With the policy Retain,
// a departed Node's address stays in the Set for the next Node.
type FloatingIPSetSpec struct {
	// NodeSelector holds labels that a Node must all have; {} matches every
	// Node. The entry "role: x" asks for the label node-role.kubernetes.io/x.
	NodeSelector map[string]string `json:"nodeSelector"`

	Allocation `json:",inline"`

	// PortNetwork is the name or ID of the network of the port to use, for
	// servers that have several.
	// +optional
	PortNetwork string `json:"portNetwork,omitempty"`
}

// FloatingIPSetStatus is what a FloatingIPSet got.
type FloatingIPSetStatus struct {
	// Nodes are the Nodes that the Set has made a FloatingIP for, sorted.
	// +nullable
	// +optional
	Nodes []string `json:"Nodes"`

	// Matching is the number of Nodes that match the selector.
	Matching int32 `json:"matching,omitempty"`

	// Attached is how many of them have their address.
	Attached int32 `json:"attached,omitempty"`

	// Spare is the number of retained addresses that wait for a Node.
	Spare int32 `json:"spare,omitempty"`

	// ObservedGeneration is the generation whose children were last written.
	// While it is unset, the Set takes over what openstack-fip-controller made.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions has Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// FloatingIPSetList is a list of FloatingIPSet resources.
//
// +kubebuilder:object:root=true
type FloatingIPSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FloatingIPSet `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *FloatingIPSet) Conditions() *[]metav1.Condition { return &o.Status.Conditions }
