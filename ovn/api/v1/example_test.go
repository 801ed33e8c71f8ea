package v1_test

import (
	"encoding/json"
	"fmt"

	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

func ExampleSubnetSpec() {
	spec, err := json.Marshal(v1.SubnetSpec{VPC: "red", IPv4PrefixLength: 24, DHCP: &v1.DHCP{}})
	fmt.Println(string(spec), err)
	// Output: {"vpc":"red","ipv4PrefixLength":24,"dhcp":{}} <nil>
}
