package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A PoolUser is a tenant's account. It counts only in the broker's namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Leased,type=integer,JSONPath=`.status.leased`
// +kubebuilder:printcolumn:name=Max,type=integer,JSONPath=`.spec.maxHosts`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type PoolUser struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PoolUserSpec `json:"spec"`
	// +optional
	Status PoolUserStatus `json:"status,omitzero"`
}

// Conditions returns the conditions in the status.
func (u *PoolUser) Conditions() *[]metav1.Condition { return &u.Status.Conditions }

// A PoolUserList is a list of PoolUsers.
//
// +kubebuilder:object:root=true
type PoolUserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PoolUser `json:"items"`
}

// PoolUserSpec is what a tenant may have.
type PoolUserSpec struct {
	// CredentialsName is a Secret beside this resource, with the user's
	// password under the key password.
	// +kubebuilder:validation:MinLength=1
	CredentialsName string `json:"credentialsName"`

	// MaxHosts is the most servers that the user's pools may have together.
	// +kubebuilder:validation:Minimum=0
	MaxHosts int32 `json:"maxHosts"`

	// HostSelector limits which servers the user gets. Without it, any.
	HostSelector *metav1.LabelSelector `json:"hostSelector,omitempty"`

	// AllowedVlans are the ids, and ranges such as 100-199, that the user's
	// pools may name. Without it, none.
	// +kubebuilder:validation:MaxItems=4094
	AllowedVlans []intstr.IntOrString `json:"allowedVlans,omitempty"`
}

// PoolUserStatus is what a tenant has.
type PoolUserStatus struct {
	// Leased counts the user's leases, with those that are being released.
	// +optional
	// +kubebuilder:default=0
	Leased int32 `json:"leased"`

	// Conditions has Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
