package northbound_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// A VPC without Kubernetes.
func Example() {
	server, err := ovntest.NewServer(ovntest.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer server.Close()

	db, err := northbound.New(server.Address, northbound.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	client, err := ovn.NewClient(db, ovn.Options{Instance: "prod"})
	if err != nil {
		log.Panic(err)
	}
	for range 2 {
		results, err := client.Apply(context.Background(),
			ovn.Subnet{Name: "web", VPC: "red", IPv4PrefixLength: 24},
			ovn.VPC{Name: "red", CIDRs: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/16")}},
		)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(results[0].Name, results[0].CIDRs, "after", server.Transactions(), "transaction")
	}
	// Output:
	// sn_web [10.0.0.0/24] after 1 transaction
	// sn_web [10.0.0.0/24] after 1 transaction
}
