package azure_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/azure"
	"github.com/netclaim/netclaim/egress/egresstest"
)

func Example() {
	sim := egresstest.NewAzure()
	defer sim.Close()
	sim.AddSubnet("10.0.0.0/24")
	node := sim.AddMachine("10.0.0.9")

	client, err := azure.New(sim.Secret, azure.Options{ResourceGroup: egresstest.ResourceGroup, Endpoint: sim.URL, TLS: sim.TLSConfig()})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(client.InUse(context.Background(), egress.Survey{
		ProviderIDs: []string{node},
		CIDRs:       []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")},
	}))
	// Output: [10.0.0.255 10.0.0.0 10.0.0.1 10.0.0.2 10.0.0.3 10.0.0.9] <nil>
}
