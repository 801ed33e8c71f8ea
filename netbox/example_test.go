package netbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func Example() {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")

	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		log.Panic(err)
	}
	client, err := netbox.NewClient(backend, netbox.Options{Instance: "lab"})
	if err != nil {
		log.Panic(err)
	}
	ctx := context.Background()
	claim := netbox.Claim{
		Owner:  netbox.Owner{Namespace: "vms", Name: "web"},
		Kind:   netbox.Address,
		Parent: "192.0.2.0/24",
	}
	first, err := client.Claim(ctx, claim)
	fmt.Println(first.Value, err)
	again, err := client.Claim(ctx, claim)
	fmt.Println(again.Value, err)

	_, err = client.Ensure(ctx, netbox.Record{Owner: netbox.Owner{Namespace: "vms", Name: "db"}, Value: first.Value})
	fmt.Println(errors.Is(err, netbox.ErrForeign), err)
	fmt.Println(client.Release(ctx, claim))
	// Output:
	// 192.0.2.1/32 <nil>
	// 192.0.2.1/32 <nil>
	// true address 192.0.2.1/32 collides with address 192.0.2.1/32 (id 1) in NetBox, held by vms/web
	// <nil>
}
