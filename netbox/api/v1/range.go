package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// IpRange keeps one given range of addresses in NetBox.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=ipr
// +kubebuilder:printcolumn:name="StartAddress",type=string,JSONPath=`.spec.startAddress`
// +kubebuilder:printcolumn:name="EndAddress",type=string,JSONPath=`.spec.endAddress`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type IpRange struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   IpRangeSpec  `json:"spec,omitempty"`
	Status ObjectStatus `json:"status,omitempty"`
}

// IpRangeSpec is what an IpRange asks for.
type IpRangeSpec struct {
	// StartAddress is the first address, with its mask.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'startAddress' is immutable"
	StartAddress string `json:"startAddress"`

	// EndAddress is the last address, with the same mask.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'endAddress' is immutable"
	EndAddress string `json:"endAddress"`

	Details `json:",inline"`
}

// IpRangeList is a list of IpRange resources.
//
// +kubebuilder:object:root=true
type IpRangeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IpRange `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *IpRange) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *IpRange) Details() *Details { return &o.Spec.Details }

// IpRangeClaim takes a run of free addresses from a prefix in NetBox, and
// keeps it in an IpRange of the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=iprc
// +kubebuilder:printcolumn:name="IpRange",type=string,JSONPath=`.status.ipRange`
// +kubebuilder:printcolumn:name="IpRangeAssigned",type=string,JSONPath=`.status.conditions[?(@.type=="IPRangeAssigned")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type IpRangeClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   IpRangeClaimSpec   `json:"spec,omitempty"`
	Status IpRangeClaimStatus `json:"status,omitempty"`
}

// IpRangeClaimSpec is what an IpRangeClaim asks for.
type IpRangeClaimSpec struct {
	// ParentPrefix is the prefix to take the range from.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'parentPrefix' is immutable"
	ParentPrefix string `json:"parentPrefix"`

	// Size is the number of addresses.
	// +kubebuilder:validation:Minimum=2
	// +kubebuilder:validation:Maximum=50
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'size' is immutable"
	Size int `json:"size"`

	Details `json:",inline"`
}

// IpRangeClaimStatus is what an IpRangeClaim got. Its values are set once the child is Ready.
type IpRangeClaimStatus struct {
	// IpRange is "start-end", with masks.
	IpRange string `json:"ipRange,omitempty"`

	// IpRangeDotDecimal is "start-end", without masks.
	IpRangeDotDecimal string `json:"ipRangeDotDecimal,omitempty"`

	// StartAddress is the first address, with its mask.
	StartAddress string `json:"startAddress,omitempty"`

	// StartAddressDotDecimal is the first address, without its mask.
	StartAddressDotDecimal string `json:"startAddressDotDecimal,omitempty"`

	// EndAddress is the last address, with its mask.
	EndAddress string `json:"endAddress,omitempty"`

	// EndAddressDotDecimal is the last address, without its mask.
	EndAddressDotDecimal string `json:"endAddressDotDecimal,omitempty"`

	// IpAddresses lists every address, with its mask.
	IpAddresses []string `json:"ipAddresses,omitempty"`

	// IpAddressesDotDecimal lists every address, without its mask.
	IpAddressesDotDecimal []string `json:"ipAddressesDotDecimal,omitempty"`

	// IpRangeName is the name of the child.
	IpRangeName string `json:"ipRangeName,omitempty"`

	// Conditions has IPRangeAssigned and Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// IpRangeClaimList is a list of IpRangeClaim resources.
//
// +kubebuilder:object:root=true
type IpRangeClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IpRangeClaim `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *IpRangeClaim) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *IpRangeClaim) Details() *Details { return &o.Spec.Details }
