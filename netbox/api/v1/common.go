package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Details are the fields that every spec has.
type Details struct {
	// Tenant is the name of a tenant in NetBox. Case matters.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="Field 'tenant' is immutable"
	Tenant string `json:"tenant,omitempty"`

	// Description is written to NetBox after the resource's namespace and name.
	Description string `json:"description,omitempty"`

	// Comments are written to NetBox's comments.
	Comments string `json:"comments,omitempty"`

	// CustomFields sets custom fields in NetBox, each converted to its type.
	// A key that is removed here is cleared there.
	CustomFields map[string]string `json:"customFields,omitempty"`

	// PreserveInNetbox keeps the object in NetBox when the resource is deleted,
	// so that a claim that is applied again gets the same value.
	PreserveInNetbox bool `json:"preserveInNetbox,omitempty"`
}

// ObjectStatus is the status of an IpAddress, Prefix or IpRange.
type ObjectStatus struct {
	// ID is the object's ID in NetBox.
	ID int64 `json:"id,omitempty"`

	// URL is the object's page in NetBox.
	URL string `json:"url,omitempty"`

	// LastUpdated is when the object last changed in NetBox.
	// +optional
	LastUpdated metav1.Time `json:"lastUpdated,omitzero"`

	// Conditions has Ready.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
