package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// IPPool serves the IPAddressClaims of its own namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories=cluster-api,shortName=ncpool
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Total",type=string,JSONPath=`.status.addresses.total`
// +kubebuilder:printcolumn:name="Used",type=string,JSONPath=`.status.addresses.used`
// +kubebuilder:printcolumn:name="Free",type=string,JSONPath=`.status.addresses.free`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type IPPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="!has(self.netbox) || has(self.netbox.secretName)",message="an IPPool needs netbox.secretName: a Secret in its namespace with the keys url and token"
	Spec PoolSpec `json:"spec"`
	// +optional
	Status PoolStatus `json:"status,omitzero"`
}

// Conditions returns the pool's conditions.
func (p *IPPool) Conditions() *[]metav1.Condition { return &p.Status.Conditions }

// Parts returns the spec and status, which both kinds of pool share.
func (p *IPPool) Parts() (*PoolSpec, *PoolStatus) { return &p.Spec, &p.Status }

// IPPoolList is a list of IPPools.
//
// +kubebuilder:object:root=true
type IPPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IPPool `json:"items"`
}

// GlobalIPPool serves the IPAddressClaims of every namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=cluster-api,shortName=ncgpool
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io/move-hierarchy="
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Total",type=string,JSONPath=`.status.addresses.total`
// +kubebuilder:printcolumn:name="Used",type=string,JSONPath=`.status.addresses.used`
// +kubebuilder:printcolumn:name="Free",type=string,JSONPath=`.status.addresses.free`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type GlobalIPPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="!has(self.netbox) || !has(self.netbox.secretName)",message="a GlobalIPPool uses the NetBox of the controller, and has no netbox.secretName"
	Spec PoolSpec `json:"spec"`
	// +optional
	Status PoolStatus `json:"status,omitzero"`
}

// Conditions returns the pool's conditions.
func (p *GlobalIPPool) Conditions() *[]metav1.Condition { return &p.Status.Conditions }

// Parts returns the spec and status, which both kinds of pool share.
func (p *GlobalIPPool) Parts() (*PoolSpec, *PoolStatus) { return &p.Spec, &p.Status }

// GlobalIPPoolList is a list of GlobalIPPools.
//
// +kubebuilder:object:root=true
type GlobalIPPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GlobalIPPool `json:"items"`
}
