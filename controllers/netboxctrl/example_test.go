package netboxctrl_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// A claim gets an address from a simulated NetBox, on a test cluster. [Setup]'s
// example has the manager of a real program.
func Example() {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		log.Panic(err)
	}
	cluster := ctrltest.NewCluster(plane, "shop")
	if err := netboxctrl.Setup(cluster.Manager, backend, netboxctrl.Options{Instance: "prod-east"}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	claim := &v1.IpAddressClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"},
		Spec:       v1.IpAddressClaimSpec{ParentPrefix: "192.0.2.0/24"},
	}
	cluster.Serve(claim)
	fmt.Println("the claim has", claim.Status.IpAddress)
	for _, o := range sim.Objects(netbox.Address) {
		fmt.Println("NetBox has", o.Value, "for", strings.Fields(o.Description)[0])
	}
	// Output:
	// the claim has 192.0.2.1/32
	// NetBox has 192.0.2.1/32 for shop/web
}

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
