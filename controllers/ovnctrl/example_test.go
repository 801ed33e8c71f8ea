package ovnctrl_test

import (
	"fmt"
	"log"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/controllers/ovnctrl"
	"github.com/netclaim/netclaim/ovn/northbound"
)

// This needs a cluster. `make demo` runs the same lines on one of its own.
func ExampleSetup() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		LeaderElection:   true,
		LeaderElectionID: ovnctrl.LeaderElectionID,
	})
	if err != nil {
		log.Fatal(err)
	}
	db, err := northbound.New("tcp:ovn-nb.example.com:6641", northbound.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := ovnctrl.Setup(mgr, db, ovnctrl.Options{Instance: "prod-east"}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(ctrl.SetupSignalHandler()))
}

// Setup checks its options before it touches the manager.
func ExampleOptions() {
	fmt.Println(ovnctrl.Setup(nil, nil, ovnctrl.Options{Instance: "prod east"}))
	// Output: the instance "prod east" must have 1 to 253 letters, digits, dots, hyphens and underscores
}
