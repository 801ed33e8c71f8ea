package egress_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

func Example() {
	planner := egress.NewPlanner(egress.Platform{Plugin: egress.OVNKubernetes})
	planner.Observe(
		&v1alpha1.EgressIPAM{ObjectMeta: metav1.ObjectMeta{Name: "office"}, Spec: v1alpha1.EgressIPAMSpec{
			TopologyLabel:   "zone",
			CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "192.0.2.0/24", LabelValue: "a", ReservedIPs: []string{"192.0.2.1"}}},
		}},
		&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "worker", Labels: map[string]string{"zone": "a"}}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop", Annotations: map[string]string{egress.NamespaceAnnotation: "office"}}},
	)
	for _, write := range planner.Simulate() {
		fmt.Println(write)
	}
	problem, _ := planner.Problem("shop")
	fmt.Println(problem.Message)
	// Output:
	// Namespace shop: egressips "" -> "192.0.2.2"
	// Node worker: add label k8s.ovn.org/egress-assignable
	// EgressIP egressip-shop: egressIPs [] -> [192.0.2.2]
	// no node can carry 192.0.2.2: EgressIPAM office selects none with label zone=a that is Ready
}
