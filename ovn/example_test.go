package ovn_test

import (
	"fmt"
	"log"
	"net/netip"

	"github.com/netclaim/netclaim/ovn"
)

// Package northbound's example does the same in a database.
func ExamplePlan() {
	tx, results := ovn.Plan("prod", ovn.Rows{}, ovn.Request{Apply: []ovn.Resource{
		ovn.VPC{Name: "red", CIDRs: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/16")}},
		ovn.Subnet{Name: "web", VPC: "red", IPv4PrefixLength: 24},
		ovn.Subnet{Name: "db", VPC: "red", IPv4PrefixLength: 15},
	}})
	fmt.Println(len(tx.Insert), "rows to insert")
	fmt.Println(results[1].Name, results[1].CIDRs, results[1].Gateways)
	fmt.Println(results[2].Err)
	// Output:
	// 5 rows to insert
	// sn_web [10.0.0.0/24] [10.0.0.1]
	// ipv4PrefixLength: VPC red has no free IPv4 /15 in 10.0.0.0/16; add a block or ask for less
}

func ExampleBuild() {
	rows, err := ovn.Build("prod",
		ovn.VPC{Name: "red", CIDRs: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/16")}},
		ovn.Subnet{Name: "web", VPC: "red", IPv4PrefixLength: 24},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Println(row.Table, row.Get("name")+row.Get("ip_prefix"))
	}
	// Output:
	// Logical_Router red
	// Logical_Switch sn_web
	// Logical_Switch_Port sp_web
	// Logical_Router_Port rp_web
	// Logical_Router_Static_Route 10.0.0.0/16
}
