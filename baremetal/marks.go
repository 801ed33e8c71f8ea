package baremetal

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

// A NetworkAnnotation tells a tenant's tools about a host's network. It
// programs no switch.
type NetworkAnnotation struct {
	// Itfs are the names of the host's interfaces.
	Itfs []string `json:"itfs"`
	// Vlans maps the pool's names to decimal VLAN ids.
	Vlans map[string]string `json:"vlans"`
}

// MarshalJSON writes what is missing as empty, never as null.
func (n NetworkAnnotation) MarshalJSON() ([]byte, error) {
	if n.Itfs == nil {
		n.Itfs = []string{}
	}
	if n.Vlans == nil {
		n.Vlans = map[string]string{}
	}
	type plain NetworkAnnotation
	return json.Marshal(plain(n))
}

// String returns the annotation's value.
func (n NetworkAnnotation) String() string {
	data, _ := n.MarshalJSON() // strings always encode
	return string(data)
}

// Mark puts the labels of a leased server and the annotations of its lease on
// its BareMetalHost, in memory. It takes off labels that it set earlier and the
// server no longer has, and leaves all else alone.
func Mark(host metav1.Object, server *v1alpha1.Baremetaldef) {
	labels := map[string]string{}
	maps.Copy(labels, host.GetLabels())
	for key := range strings.SplitSeq(host.GetAnnotations()[LabelsAnnotation], ",") {
		delete(labels, key)
	}
	maps.Copy(labels, server.Labels)
	host.SetLabels(labels)

	lease := server.Status.Lease
	annotate(host, LabelsAnnotation, strings.Join(slices.Sorted(maps.Keys(server.Labels)), ","))
	annotate(host, LeaseAnnotation, lease.ID)
	annotate(host, KanodPoolnameAnnotation, lease.Pool.Name)
	annotate(host, NetworkAnnotationKey, NetworkAnnotation{server.Spec.Interfaces, lease.Vlans}.String())
}
