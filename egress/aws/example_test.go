package aws_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/egress/egresstest"
)

func Example() {
	sim := egresstest.NewAWS()
	defer sim.Close()
	sim.AddSubnet("10.0.0.0/24")
	node := sim.AddMachine("10.0.0.9")

	client, err := aws.New(sim.Secret, aws.Options{Region: "eu-west-1", Endpoint: sim.URL})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(client.InUse(context.Background(), egress.Survey{
		ProviderIDs: []string{node},
		CIDRs:       []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")},
	}))
	// Output: [10.0.0.255 10.0.0.0 10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.9] <nil>
}
