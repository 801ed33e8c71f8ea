package egresstest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/egress/egresstest"
	"github.com/netclaim/netclaim/simtest"
)

func ExampleForbid() {
	sim := egresstest.NewAWS()
	defer sim.Close()
	sim.AddSubnet("10.0.0.0/24")
	node := sim.AddMachine("10.0.0.9")
	client, err := aws.New(sim.Secret, aws.Options{Region: "eu-west-1", Endpoint: sim.URL})
	if err != nil {
		log.Panic(err)
	}

	sim.SetFault(simtest.After(1, egresstest.Forbid))
	_, err = client.InUse(context.Background(), egress.Survey{ProviderIDs: []string{node}})
	fmt.Println(err)
	// Output: EC2 answers DescribeSubnets with UnauthorizedOperation
}
