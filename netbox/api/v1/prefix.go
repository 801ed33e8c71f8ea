package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Prefix keeps one given prefix in NetBox.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=px
// +kubebuilder:printcolumn:name="Prefix",type=string,JSONPath=`.spec.prefix`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Prefix struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PrefixSpec   `json:"spec,omitempty"`
	Status ObjectStatus `json:"status,omitempty"`
}

// PrefixSpec is what a Prefix asks for.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.site) || has(self.site)",message="Site is required once set"
type PrefixSpec struct {
	// Prefix is a CIDR without host bits.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'prefix' is immutable"
	Prefix string `json:"prefix"`

	// Site is the name of a site in NetBox. It can be changed, but not removed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf || self != ''",message="Field 'site' is required once set"
	Site string `json:"site,omitempty"`

	Details `json:",inline"`
}

// PrefixList is a list of Prefix resources.
//
// +kubebuilder:object:root=true
type PrefixList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Prefix `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *Prefix) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *Prefix) Details() *Details { return &o.Spec.Details }

// PrefixClaim takes a free prefix from a larger one in NetBox, and keeps it
// in a Prefix of the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pxc
// +kubebuilder:printcolumn:name="Prefix",type=string,JSONPath=`.status.prefix`
// +kubebuilder:printcolumn:name="PrefixAssigned",type=string,JSONPath=`.status.conditions[?(@.type=="PrefixAssigned")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PrefixClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PrefixClaimSpec   `json:"spec,omitempty"`
	Status PrefixClaimStatus `json:"status,omitempty"`
}

// PrefixClaimSpec is what a PrefixClaim asks for.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.site) || has(self.site)",message="Site is required once set"
// +kubebuilder:validation:XValidation:rule="(!has(self.parentPrefix) && has(self.parentPrefixSelector)) || (has(self.parentPrefix) && !has(self.parentPrefixSelector))",message="set exactly one of parentPrefix and parentPrefixSelector"
type PrefixClaimSpec struct {
	// ParentPrefix is the prefix to take from.
	// +kubebuilder:validation:Format=cidr
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'parentPrefix' is immutable"
	ParentPrefix string `json:"parentPrefix,omitempty"`

	// ParentPrefixSelector finds the parent, in place of parentPrefix. Its keys
	// are tenant, site, family (IPv4 or IPv6) and custom fields; all must match
	// exactly. The first match with room is used.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'parentPrefixSelector' is immutable"
	// +kubebuilder:validation:XValidation:rule="!has(self.family) || (self.family == 'IPv4' || self.family == 'IPv6')",message="family must be IPv4 or IPv6"
	ParentPrefixSelector map[string]string `json:"parentPrefixSelector,omitempty"`

	// PrefixLength is the length of the wanted prefix, such as "/28".
	// +kubebuilder:validation:Pattern=`^\/([0-9]|[1-9][0-9]|1[01][0-9]|12[0-8])$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'prefixLength' is immutable"
	PrefixLength string `json:"prefixLength"`

	// Site is the name of a site in NetBox, to set on the prefix.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'site' is immutable"
	Site string `json:"site,omitempty"`

	Details `json:",inline"`
}

// PrefixClaimStatus is what a PrefixClaim got. Its values are set once the child is Ready.
type PrefixClaimStatus struct {
	// SelectedParentPrefix is the parent, or a sentence if a prefix that a
	// selector once found was restored: NetBox does not record its parent.
	SelectedParentPrefix string `json:"parentPrefix,omitempty"`

	// Prefix is the claimed prefix.
	Prefix string `json:"prefix,omitempty"`

	// PrefixName is the name of the child.
	PrefixName string `json:"prefixName,omitempty"`

	// Conditions has ParentPrefixSelected, PrefixAssigned and Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// PrefixClaimList is a list of PrefixClaim resources.
//
// +kubebuilder:object:root=true
type PrefixClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PrefixClaim `json:"items"`
}

// Conditions returns the conditions in the status.
func (o *PrefixClaim) Conditions() *[]metav1.Condition { return &o.Status.Conditions }

// Details returns the fields that every spec has.
func (o *PrefixClaim) Details() *Details { return &o.Spec.Details }
