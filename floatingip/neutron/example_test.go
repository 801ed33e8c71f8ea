package neutron_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
)

func Example() {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	public := sim.AddExternalNetwork("public", "203.0.113.0/24")
	sim.SetQuota(0)

	config, err := neutron.FromEnv(sim.Getenv) // or os.Getenv
	if err != nil {
		panic(err)
	}
	client, err := neutron.New(config)
	if err != nil {
		panic(err)
	}
	_, err = client.Create(context.Background(), floatingip.Address{NetworkID: public.ID}, "")
	if reply, ok := errors.AsType[*neutron.Error](err); ok {
		fmt.Println(reply.Status, reply.Type, errors.Is(err, floatingip.ErrQuota))
	}
	// Output: 409 OverQuota true
}
