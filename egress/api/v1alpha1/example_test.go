package v1alpha1_test

import (
	"encoding/json"
	"fmt"

	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

func Example() {
	spec, _ := json.Marshal(v1alpha1.EgressIPAMSpec{
		TopologyLabel:   "zone",
		CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "192.0.2.0/24", LabelValue: "a"}},
	})
	fmt.Println(string(spec))
	// Output: {"cidrAssignments":[{"CIDR":"192.0.2.0/24","labelValue":"a"}],"topologyLabel":"zone","nodeSelector":{}}
}
