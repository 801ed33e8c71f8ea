package neutrontest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/simtest"
)

// A request that has timed out may still allocate an address.
func ExamplePostpone() {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	public := sim.AddExternalNetwork("public", "203.0.113.0/24")
	config, err := neutron.FromEnv(sim.Getenv)
	if err != nil {
		panic(err)
	}
	backend, err := neutron.New(config)
	if err != nil {
		panic(err)
	}

	later := make(chan func(), 1)
	sim.SetFault(simtest.Once(http.MethodPost, "floatingips", simtest.Postpone(later)))
	_, err = backend.Create(context.Background(), floatingip.Address{NetworkID: public.ID}, "")
	fmt.Println(errors.Is(err, floatingip.ErrUnavailable), len(sim.Addresses()))
	(<-later)()
	fmt.Println(sim.Addresses()[0].IP)
	// Output:
	// true 0
	// 203.0.113.2
}
