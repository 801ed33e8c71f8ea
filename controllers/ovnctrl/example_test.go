package ovnctrl_test

import (
	"fmt"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/controllers/ovnctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// A Subnet gets a prefix of its VPC and a switch in a real OVN, on a test
// cluster. [Setup]'s example has the manager of a real program.
func Example() {
	server, err := ovntest.NewServer(ovntest.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer server.Close()
	db, err := northbound.New(server.Address, northbound.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	cluster := ctrltest.NewCluster(plane, "shop")
	if err := ovnctrl.Setup(cluster.Manager, db, ovnctrl.Options{Instance: "prod-east"}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	vpc := &v1.VPC{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: v1.VPCSpec{CIDRs: []v1.CIDR{"10.0.0.0/16"}, Namespaces: []string{"shop"}}}
	subnet := &v1.Subnet{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}, Spec: v1.SubnetSpec{VPC: "shop", IPv4PrefixLength: 24}}
	cluster.Serve(vpc, subnet)
	fmt.Println(subnet.Status.CIDRs)
	fmt.Println(server.Nbctl("get", "Logical_Switch", "sn_shop_web", `external_ids:"netclaim:name"`))
	// Output:
	// [10.0.0.0/24]
	// "shop/web" <nil>
}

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
