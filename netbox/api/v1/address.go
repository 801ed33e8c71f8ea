package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// IpAddress keeps one given address in NetBox.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ipa
// +kubebuilder:printcolumn:name="IpAddress",type=string,JSONPath=`.spec.ipAddress`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type IpAddress struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   IpAddressSpec `json:"spec,omitempty"`
	Status ObjectStatus  `json:"status,omitempty"`
}

// IpAddressSpec is what an IpAddress asks for.
type IpAddressSpec struct {
	// IpAddress is the address with its mask, such as 192.0.2.1/32.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'ipAddress' is immutable"
	IpAddress string `json:"ipAddress"`

	Details `json:",inline"`
}

// IpAddressList is a list of IpAddress resources.
//
// +kubebuilder:object:root=true
type IpAddressList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IpAddress `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *IpAddress) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *IpAddress) Details() *Details { return &o.Spec.Details }

// IpAddressClaim takes a free address from a prefix in NetBox, and keeps it
// in an IpAddress of the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ipac
// +kubebuilder:printcolumn:name="IpAddress",type=string,JSONPath=`.status.ipAddress`
// +kubebuilder:printcolumn:name="IpAssigned",type=string,JSONPath=`.status.conditions[?(@.type=="IPAssigned")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type IpAddressClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   IpAddressClaimSpec   `json:"spec,omitempty"`
	Status IpAddressClaimStatus `json:"status,omitempty"`
}

// IpAddressClaimSpec is what an IpAddressClaim asks for.
type IpAddressClaimSpec struct {
	// ParentPrefix is the prefix to take the address from.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'parentPrefix' is immutable"
	ParentPrefix string `json:"parentPrefix"`

	Details `json:",inline"`
}

// IpAddressClaimStatus is what an IpAddressClaim got. Its values are set once the child is Ready.
type IpAddressClaimStatus struct {
	// IpAddress is the address with its mask.
	IpAddress string `json:"ipAddress,omitempty"`

	// IpAddressDotDecimal is the address without its mask.
	IpAddressDotDecimal string `json:"ipAddressDotDecimal,omitempty"`

	// IpAddressName is the name of the child.
	IpAddressName string `json:"ipAddressName,omitempty"`

	// Conditions has IPAssigned and Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// IpAddressClaimList is a list of IpAddressClaim resources.
//
// +kubebuilder:object:root=true
type IpAddressClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IpAddressClaim `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *IpAddressClaim) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *IpAddressClaim) Details() *Details { return &o.Spec.Details }
