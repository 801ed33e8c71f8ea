package egress

import (
	"encoding/json"

	ocpnetv1 "github.com/openshift/api/network/v1"

	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

// In a merge patch, null removes a field.
type (
	patch struct {
		Metadata struct {
			ResourceVersion string             `json:"resourceVersion"`
			Labels          map[string]*string `json:"labels,omitempty"`
			Annotations     map[string]*string `json:"annotations,omitempty"`
		} `json:"metadata"`
		EgressIPs   *[]string  `json:"egressIPs,omitempty"`
		EgressCIDRs *[]string  `json:"egressCIDRs,omitempty"`
		Spec        *specPatch `json:"spec,omitempty"`
	}
	specPatch struct {
		EgressIPs         []string `json:"egressIPs"`
		NamespaceSelector struct {
			MatchLabels      map[string]*string `json:"matchLabels"`
			MatchExpressions *struct{}          `json:"matchExpressions"`
		} `json:"namespaceSelector"`
		PodSelector *struct{} `json:"podSelector"`
	}
)

// Patch returns the JSON merge patch from Old to New, for a write that has both.
// The server refuses it with a conflict if the object has changed since Old.
func (w *Write) Patch() []byte {
	var p patch
	p.Metadata.ResourceVersion = w.Old.GetResourceVersion()
	p.Metadata.Labels = changes(w.Old.GetLabels(), w.New.GetLabels())
	p.Metadata.Annotations = changes(w.Old.GetAnnotations(), w.New.GetAnnotations())
	switch obj := w.New.(type) {
	case *ocpnetv1.NetNamespace:
		p.EgressIPs = listOrNull(GetNetNamespaceEgressIPsAsStrings(obj.EgressIPs))
	case *ocpnetv1.HostSubnet:
		p.EgressIPs = listOrNull(GetHostHostSubnetEgressIPsAsStrings(obj.EgressIPs))
		p.EgressCIDRs = listOrNull(GetHostSubnetCIDRsAsStrings(obj.EgressCIDRs))
	case *ovnkube.EgressIP:
		p.Spec = &specPatch{EgressIPs: obj.Spec.EgressIPs}
		p.Spec.NamespaceSelector.MatchLabels = changes(w.Old.(*ovnkube.EgressIP).Spec.NamespaceSelector.MatchLabels, obj.Spec.NamespaceSelector.MatchLabels)
	}
	data, _ := json.Marshal(p) // it has only strings
	return data
}

func changes(old, updated map[string]string) map[string]*string {
	changed := map[string]*string{}
	for key := range old {
		if _, ok := updated[key]; !ok {
			changed[key] = nil
		}
	}
	for key, value := range updated {
		if was, ok := old[key]; !ok || was != value {
			changed[key] = &value
		}
	}
	return changed
}

func listOrNull(items []string) *[]string {
	if len(items) == 0 {
		items = nil
	}
	return &items
}
