package floatingipctrl_test

import (
	"fmt"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/ctrltest"
)

// A Set gives its one node an address from a simulated Neutron, on a test
// cluster. [Setup]'s example has the manager of a real program.
func Example() {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	public, private := sim.AddExternalNetwork("public", "203.0.113.0/24"), sim.AddNetwork("private", "10.0.0.0/24")
	sim.AddRouter(public, private)
	sim.AddPort(private, "server-1", "10.0.0.5")
	opts, err := neutron.FromEnv(sim.Getenv)
	if err != nil {
		log.Panic(err)
	}
	backend, err := neutron.New(opts)
	if err != nil {
		log.Panic(err)
	}
	cluster := ctrltest.NewCluster(plane, "ingress")
	if err := floatingipctrl.Setup(cluster.Manager, backend, floatingipctrl.Options{Instance: "prod-east"}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	edge := map[string]string{"example.com/edge": "true"}
	cluster.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "edge-1", Labels: edge}, Spec: corev1.NodeSpec{ProviderID: "openstack:///server-1"}})
	set := &v1beta1.FloatingIPSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ingress", Name: "edge"},
		Spec:       v1beta1.FloatingIPSetSpec{NodeSelector: edge, Allocation: v1beta1.Allocation{Network: "public"}},
	}
	cluster.Create(set)
	cluster.Await(set, func() bool { return conditions.IsReady(set) && len(set.Status.Nodes) == 1 })
	for _, a := range sim.Addresses() {
		fmt.Println(a.IP, "leads to", a.At.FixedIP, "on", a.At.Server)
	}
	// Output: 203.0.113.3 leads to 10.0.0.5 on server-1
}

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
