package egressctrl_test

import (
	"fmt"
	"log"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress/aws"
)

// This operator serves bare metal and AWS, and compiles no other cloud's SDK.
func ExampleSetup() {
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{LeaderElection: true, LeaderElectionID: egressctrl.LeaderElectionID})
	if err != nil {
		log.Fatal(err)
	}
	clouds := egressctrl.Clouds{ocpconfigv1.AWSPlatformType: aws.Connect}
	if err := egressctrl.Setup(mgr, clouds, egressctrl.Options{Namespace: "my-operator"}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(signals.SetupSignalHandler()))
}

func ExampleEgressIPAMReconciler_IsValid() {
	pool := usualPool()
	pool.Spec.CIDRAssignments[0].ReservedIPs = []string{"10.9.9.9"}
	fmt.Println(new(egressctrl.EgressIPAMReconciler).IsValid(pool))
	// Output: false spec.cidrAssignments[0].reservedIPs: 10.9.9.9 is outside 10.1.0.0/24
}
