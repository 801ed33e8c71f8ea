package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A Baremetaldef is one server of the inventory, and its labels describe the
// hardware. It counts only in the broker's namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=User,type=string,JSONPath=`.status.lease.user`
// +kubebuilder:printcolumn:name=Pool,type=string,JSONPath=`.status.lease.pool.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Baremetaldef struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BaremetaldefSpec `json:"spec"`
	// +optional
	Status BaremetaldefStatus `json:"status,omitzero"`
}

// Conditions returns the conditions in the status.
func (d *Baremetaldef) Conditions() *[]metav1.Condition { return &d.Status.Conditions }

// A BaremetaldefList is a list of Baremetaldefs.
//
// +kubebuilder:object:root=true
type BaremetaldefList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Baremetaldef `json:"items"`
}

// Reclaim says whether a released server is lent again by itself.
//
// +kubebuilder:validation:Enum=Auto;Manual
type Reclaim string

// The values of Reclaim.
const (
	// ReclaimAuto frees a server after an orderly release.
	ReclaimAuto Reclaim = "Auto"
	// ReclaimManual quarantines a server after every release.
	ReclaimManual Reclaim = "Manual"
)

// BaremetaldefSpec describes a server.
type BaremetaldefSpec struct {
	// BMC says how to reach the server's controller. No tenant sees it.
	BMC BMC `json:"bmc"`

	// BootMACAddress is the address of the interface that the server boots from.
	// +kubebuilder:validation:MaxLength=64
	BootMACAddress string `json:"bootMACAddress"`

	// BootMode is copied to the BareMetalHost.
	// +kubebuilder:validation:Enum=UEFI;UEFISecureBoot;legacy
	BootMode string `json:"bootMode,omitempty"`

	// RootDeviceHints are copied to the BareMetalHost.
	RootDeviceHints *RootDeviceHints `json:"rootDeviceHints,omitempty"`

	// Interfaces are the names that go into the network annotation.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=64
	Interfaces []string `json:"interfaces,omitempty"`

	// Unschedulable keeps the server from being lent. It ends no lease.
	Unschedulable bool `json:"unschedulable,omitempty"`

	// Reclaim is Manual to quarantine the server after every release.
	// +kubebuilder:default=Auto
	Reclaim Reclaim `json:"reclaim,omitempty"`
}

// A BMC is a server's management controller.
type BMC struct {
	// Address is DRIVER://HOST[:PORT]/redfish/v1/Systems/ID. The driver is
	// redfish, redfish-virtualmedia or redfish-uefihttp, and may end in +http.
	// +kubebuilder:validation:MaxLength=1024
	Address string `json:"address"`

	// CredentialsName is a Secret beside this resource, with the keys username
	// and password.
	// +kubebuilder:validation:MinLength=1
	CredentialsName string `json:"credentialsName"`

	// CABundle holds PEM certificates that replace the system's roots.
	CABundle string `json:"caBundle,omitempty"`

	// DisableCertificateVerification accepts any certificate from the BMC.
	DisableCertificateVerification bool `json:"disableCertificateVerification,omitempty"`
}

// RootDeviceHints pick the disk to install on, as in Metal3.
type RootDeviceHints struct {
	DeviceName   string `json:"deviceName,omitempty"`
	HCTL         string `json:"hctl,omitempty"`
	Model        string `json:"model,omitempty"`
	Vendor       string `json:"vendor,omitempty"`
	SerialNumber string `json:"serialNumber,omitempty"`
	// +kubebuilder:validation:Minimum=0
	MinSizeGigabytes   int    `json:"minSizeGigabytes,omitempty"`
	WWN                string `json:"wwn,omitempty"`
	WWNWithExtension   string `json:"wwnWithExtension,omitempty"`
	WWNVendorExtension string `json:"wwnVendorExtension,omitempty"`
	Rotational         *bool  `json:"rotational,omitempty"`
}

// BaremetaldefStatus says who has a server.
type BaremetaldefStatus struct {
	// Phase sums up the lease and the quarantine.
	Phase Phase `json:"phase,omitempty"`

	// Lease is the only record of who has the server.
	Lease *Lease `json:"lease,omitempty"`

	// Quarantine says why the server waits for an administrator.
	Quarantine *Quarantine `json:"quarantine,omitempty"`

	// Identities are the system's address and the boot MAC address, but for one
	// that another server had first. They decide among duplicates after a restart.
	Identities []string `json:"identities,omitempty"`

	// Conditions has Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
