package v1beta1_test

import (
	"encoding/json"
	"fmt"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

func ExampleFloatingIPSetSpec() {
	spec, err := json.Marshal(v1beta1.FloatingIPSetSpec{
		NodeSelector: map[string]string{"role": "ingress"},
		Allocation:   v1beta1.Allocation{Network: "public", ReclaimPolicy: v1beta1.Retain},
	})
	fmt.Println(string(spec), err)
	// Output: {"nodeSelector":{"role":"ingress"},"network":"public","reclaimPolicy":"Retain"} <nil>
}
