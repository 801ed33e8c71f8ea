package netboxtest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func Example() {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	sim.SetFault(simtest.Once("POST", "available-ips", simtest.LoseReply))

	// The code under test, which has to cope with the lost reply.
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		log.Panic(err)
	}
	client, err := netbox.NewClient(backend, netbox.Options{Instance: "test"})
	if err != nil {
		log.Panic(err)
	}
	_, err = client.Claim(context.Background(), netbox.Claim{
		Owner: netbox.Owner{Namespace: "vms", Name: "web"}, Kind: netbox.Address, Parent: "192.0.2.0/24",
	})

	fmt.Println(err, len(sim.Objects(netbox.Address)), sim.Writes())
	// Output: <nil> 1 1
}
