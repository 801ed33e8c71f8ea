package v1alpha1_test

import (
	"encoding/json"
	"fmt"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

func ExamplePoolSpec() {
	spec, err := json.Marshal(v1alpha1.PoolSpec{Addresses: []string{"192.0.2.0/24"}, Prefix: 24, Gateway: "192.0.2.1"})
	fmt.Println(string(spec), err)
	// Output: {"addresses":["192.0.2.0/24"],"prefix":24,"gateway":"192.0.2.1"} <nil>
}
