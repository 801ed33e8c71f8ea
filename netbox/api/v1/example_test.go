package v1_test

import (
	"encoding/json"
	"fmt"

	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

func ExampleIpAddressClaimSpec() {
	spec, err := json.Marshal(v1.IpAddressClaimSpec{
		ParentPrefix: "192.0.2.0/24",
		Details:      v1.Details{Tenant: "Example", PreserveInNetbox: true},
	})
	fmt.Println(string(spec), err)
	// Output: {"parentPrefix":"192.0.2.0/24","tenant":"Example","preserveInNetbox":true} <nil>
}
