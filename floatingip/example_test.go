package floatingip_test

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
)

func Example() {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	public, private := sim.AddExternalNetwork("public", "203.0.113.0/24"), sim.AddNetwork("private", "10.0.0.0/24")
	sim.AddRouter(public, private)
	sim.AddPort(private, "server-1")

	config, err := neutron.FromEnv(sim.Getenv) // or os.Getenv
	if err != nil {
		panic(err)
	}
	backend, err := neutron.New(config)
	if err != nil {
		panic(err)
	}
	client, err := floatingip.NewClient(backend, floatingip.Options{Instance: "prod"})
	if err != nil {
		panic(err)
	}

	claim := floatingip.Claim{Namespace: "default", Name: "web", Network: "public", Node: &floatingip.Node{Name: "n1", Server: "server-1"}}
	for range 2 {
		got, err := client.Claim(context.Background(), claim)
		fmt.Println(got.IP, "on", got.At.FixedIP, "after", len(got.Steps), "writes", err)
	}
	// Output:
	// 203.0.113.3 on 10.0.0.2 after 1 writes <nil>
	// 203.0.113.3 on 10.0.0.2 after 0 writes <nil>
}

func ExamplePlan() {
	mark := floatingip.Mark{Owner: floatingip.Owner{Instance: "prod", Namespace: "default", Name: "web"}}
	steps, err := floatingip.Plan(
		floatingip.Desired{Mark: mark, ID: "first", At: floatingip.Endpoint{PortID: "port-1"}},
		[]floatingip.Address{
			{ID: "first", IP: netip.MustParseAddr("203.0.113.1"), Description: mark.String()},
			{ID: "late", IP: netip.MustParseAddr("203.0.113.2"), Description: mark.String()},
			{ID: "foreign", IP: netip.MustParseAddr("203.0.113.3")},
		})
	fmt.Println(steps, err)
	// Output: [attach 203.0.113.1 to port port-1 delete 203.0.113.2] <nil>
}
