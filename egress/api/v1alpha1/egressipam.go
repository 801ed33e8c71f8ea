package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An EgressIPAM is a pool of egress addresses. A namespace that names it gets
// one address from each of its CIDRs.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=egressipams,scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=CIDRs,type=string,JSONPath=`.status.summary.cidrs`
// +kubebuilder:printcolumn:name=Used,type=string,JSONPath=`.status.summary.used`
// +kubebuilder:printcolumn:name=Free,type=string,JSONPath=`.status.summary.free`
// +kubebuilder:printcolumn:name=Problems,type=integer,JSONPath=`.status.summary.problems`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type EgressIPAM struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec EgressIPAMSpec `json:"spec,omitempty"`
	// +optional
	Status EgressIPAMStatus `json:"status,omitzero"`
}

// Conditions returns the status's conditions, to read or change.
func (e *EgressIPAM) Conditions() *[]metav1.Condition { return &e.Status.Conditions }

// EgressIPAMSpec says which addresses there are, and which nodes carry them.
type EgressIPAMSpec struct {
	// CIDRAssignments are the pool's CIDRs. Removing one takes its addresses
	// from every namespace.
	// +listType=map
	// +listMapKey=CIDR
	CIDRAssignments []CIDRAssignment `json:"cidrAssignments,omitempty"`
	// TopologyLabel is the key of the node label that sorts nodes into groups.
	TopologyLabel string `json:"topologyLabel"`
	// NodeSelector narrows the nodes. Empty means all.
	NodeSelector metav1.LabelSelector `json:"nodeSelector,omitempty"`
}

// A CIDRAssignment gives a CIDR to a group of nodes.
type CIDRAssignment struct {
	// CIDR has the addresses. Host bits are ignored. IPv6 needs OVN-Kubernetes.
	// +kubebuilder:validation:Pattern=`^(((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])\.){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])/(3[0-2]|[12]?[0-9])|[0-9a-fA-F]{0,4}(:[0-9a-fA-F]{0,4}){2,7}/(12[0-8]|(1[01]|[1-9])?[0-9]))$`
	CIDR string `json:"CIDR"`
	// LabelValue picks the nodes that have the topology label with this value,
	// which may be empty.
	LabelValue string `json:"labelValue"`
	// ReservedIPs are addresses within the CIDR that a namespace gets only by
	// pinning them.
	// +listType=set
	ReservedIPs []string `json:"reservedIPs,omitempty"`
}

// EgressIPAMStatus is what has become of a pool.
type EgressIPAMStatus struct {
	// Conditions are Ready, and either ReconcileSuccess or ReconcileError.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// CIDRs counts the addresses of each CIDR. One that was removed from the
	// spec stays here until its addresses are withdrawn.
	CIDRs []CIDRUsage `json:"cidrs,omitempty"`
	// Problems names the first 20 namespaces that are not fully served.
	Problems []Problem `json:"problems,omitempty"`
	// TakenOver says that egressip-ipam-operator has served the pool, so that
	// entries within it may be ours although they have no mark.
	TakenOver bool `json:"takenOver,omitempty"`
	// Unmarked has, for a pool that was taken over, the ranges of the addresses
	// that are ours to withdraw although they are published without our label.
	Unmarked []string `json:"unmarked,omitempty"`
	// Summary feeds the columns of kubectl get.
	// +optional
	Summary Summary `json:"summary,omitzero"`
}

// CIDRUsage counts the addresses of one CIDR.
type CIDRUsage struct {
	// CIDR is without host bits.
	CIDR string `json:"cidr"`
	// Used is how many addresses the pool's namespaces hold.
	Used int64 `json:"used"`
	// Free is how many more can be handed out, at most 2^63-1.
	Free int64 `json:"free"`
}

// A Problem says why a namespace is not fully served.
type Problem struct {
	// Namespace is its name.
	Namespace string `json:"namespace"`
	// Reason is one word, as in the namespace's event.
	Reason string `json:"reason"`
	// Message says what to change.
	Message string `json:"message"`
}

// A Summary is a pool's status on one line.
type Summary struct {
	// CIDRs are joined by commas.
	// +optional
	CIDRs string `json:"cidrs"`
	// Used has one count for each CIDR.
	// +optional
	Used string `json:"used"`
	// Free has one count for each CIDR.
	// +optional
	Free string `json:"free"`
	// Problems is how many namespaces are not fully served.
	// +optional
	Problems int64 `json:"problems"`
}

// EgressIPAMList is a list of pools.
//
// +kubebuilder:object:root=true
type EgressIPAMList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []EgressIPAM `json:"items"`
}
