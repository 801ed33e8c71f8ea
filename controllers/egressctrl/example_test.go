package egressctrl_test

import (
	"fmt"
	"log"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/internal/ctrltest"
)

// A namespace joins a pool and gets an EgressIP, on a test cluster with the
// kinds of OVN-Kubernetes. [Setup]'s example has the manager of a real program.
func Example() {
	cluster := ctrltest.NewCluster(plane)
	if err := egressctrl.Setup(cluster.Manager, nil, egressctrl.Options{Plugin: egress.OVNKubernetes}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	cluster.Serve(&v1alpha1.EgressIPAM{ObjectMeta: metav1.ObjectMeta{Name: "office"}, Spec: v1alpha1.EgressIPAMSpec{
		TopologyLabel:   corev1.LabelTopologyZone,
		CIDRAssignments: []v1alpha1.CIDRAssignment{{LabelValue: "east", CIDR: "192.0.2.0/24", ReservedIPs: []string{"192.0.2.1"}}},
	}})
	cluster.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop", Annotations: map[string]string{egress.NamespaceAnnotation: "office"}}})
	published := &ovnkube.EgressIP{ObjectMeta: metav1.ObjectMeta{Name: egress.EgressIPName("shop")}}
	cluster.Await(published, func() bool { return len(published.Spec.EgressIPs) > 0 })
	fmt.Println(published.Spec.EgressIPs)
	// Output: [192.0.2.2]
}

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
