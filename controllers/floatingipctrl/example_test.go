package floatingipctrl_test

import (
	"fmt"
	"log"
	"os"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip/neutron"
)

// This needs a cluster. `make demo` runs the same lines on one of its own.
func ExampleSetup() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		LeaderElection:   true,
		LeaderElectionID: floatingipctrl.LeaderElectionID,
	})
	if err != nil {
		log.Fatal(err)
	}
	config, err := neutron.FromEnv(os.Getenv)
	if err != nil {
		log.Fatal(err)
	}
	backend, err := neutron.New(config)
	if err != nil {
		log.Fatal(err)
	}
	if err := floatingipctrl.Setup(mgr, backend, floatingipctrl.Options{Instance: "prod-east"}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(ctrl.SetupSignalHandler()))
}

// Options are checked before anything else is touched.
func ExampleOptions() {
	fmt.Println(floatingipctrl.Setup(nil, nil, floatingipctrl.Options{Instance: "prod/east"}))
	// Output: the instance "prod/east" must have 1 to 40 letters, digits, dots, hyphens and underscores
}
