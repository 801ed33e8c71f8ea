package clusterapictrl_test

import (
	"fmt"
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// A claim of Cluster API's gets an address from an IPPool, on a test cluster.
// [Setup]'s example has the manager of a real program.
func Example() {
	cluster := ctrltest.NewCluster(plane, "prod")
	if err := clusterapictrl.Setup(cluster.Manager, nil, clusterapictrl.Options{}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	cluster.Serve(&v1alpha1.IPPool{
		ObjectMeta: metav1.ObjectMeta{Namespace: "prod", Name: "lan"},
		Spec:       v1alpha1.PoolSpec{Addresses: []string{"192.0.2.0/24"}, Prefix: 24, Gateway: "192.0.2.1"},
	})
	machine := metav1.ObjectMeta{Namespace: "prod", Name: "worker-0"}
	cluster.Create(&ipamv1.IPAddressClaim{ObjectMeta: machine, Spec: ipamv1.IPAddressClaimSpec{
		PoolRef: ipamv1.IPPoolReference{APIGroup: v1alpha1.GroupVersion.Group, Kind: v1alpha1.IPPoolKind, Name: "lan"},
	}})
	address := &ipamv1.IPAddress{ObjectMeta: machine}
	cluster.Await(address, func() bool { return address.Spec.Address != "" })
	fmt.Printf("%s/%d via %s\n", address.Spec.Address, *address.Spec.Prefix, address.Spec.Gateway)
	// Output: 192.0.2.2/24 via 192.0.2.1
}

func ExampleSetup() {
	mgr, err := manager.New(config.GetConfigOrDie(), manager.Options{LeaderElection: true, LeaderElectionID: clusterapictrl.LeaderElectionID})
	if err != nil {
		log.Fatal(err)
	}
	// Without a backend, only GlobalIPPools in NetBox cannot be served.
	if err := clusterapictrl.Setup(mgr, nil, clusterapictrl.Options{}); err != nil {
		log.Fatal(err)
	}
	log.Print(mgr.Start(signals.SetupSignalHandler()))
}
