package netboxctrl_test

import (
	"log"
	"os"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

// This needs a cluster. `make demo` runs the same lines on one of its own.
func ExampleSetup() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		LeaderElection:   true,
		LeaderElectionID: netboxctrl.LeaderElectionID,
	})
	if err != nil {
		log.Fatal(err)
	}
	backend, err := netboxapi.New("netbox.example.com", os.Getenv("AUTH_TOKEN"), netboxapi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := netboxctrl.Setup(mgr, backend, netboxctrl.Options{Instance: "prod-east"}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(ctrl.SetupSignalHandler()))
}
