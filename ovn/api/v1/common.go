package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CIDR is a network, such as 10.0.0.0/16 or fd00::/48.
//
// +kubebuilder:validation:MaxLength=128
type CIDR string

// ResourceState sums up a resource's Ready condition in a word.
//
// +kubebuilder:validation:Enum=unspecified;creating;updating;active;deleting;deleted;failed
type ResourceState string

// The states. A resource is creating or updating while it waits for another,
// and failed if it is refused. The controllers never set UNSPECIFIED or DELETED.
const (
	UNSPECIFIED ResourceState = "unspecified"
	CREATING    ResourceState = "creating"
	UPDATING    ResourceState = "updating"
	ACTIVE      ResourceState = "active"
	DELETING    ResourceState = "deleting"
	DELETED     ResourceState = "deleted"
	FAILED      ResourceState = "failed"
)

// ResourceStatus is what every status has.
type ResourceStatus struct {
	// State sums up the Ready condition.
	State ResourceState `json:"state,omitempty"`
	// Message says why the state is not active.
	Message string `json:"message,omitempty"`
	// ObservedGeneration is the generation that the state is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions has Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// LabelKeyLogicRouterName is the label in which a VPC repeats its router's name.
const LabelKeyLogicRouterName = "cloudovn.io/logicRouterName"

// Labels and annotations that cloudovn declares. The controllers do not read them.
const (
	LabelKeyRegionID          = "cloudovn.io/regionID"
	LabelKeyAZID              = "cloudovn.io/zoneID"
	LabelKeyHostNetworkEnable = "cloudovn.io/hostNetworkEnable"
	AnnotationKeyRegionName   = "cloudovn.io.regionName"
	AnnotationKeyAZName       = "cloudovn.io.zoneName"
)
