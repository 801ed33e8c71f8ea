package baremetal_test

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
)

func ExamplePlan() {
	hosts := []baremetal.Host{
		{Name: "a1", Labels: labels.Set{"gen": "5"}, Phase: v1alpha1.Free},
		{Name: "a2", Labels: labels.Set{"gen": "3"}, Phase: v1alpha1.Free},
		{Name: "a3", Labels: labels.Set{"gen": "4"}, Phase: v1alpha1.Free},
		{Name: "a4", Labels: labels.Set{"gen": "4"}, Phase: v1alpha1.Free},
	}
	selector, err := baremetal.ParseConstraints([]baremetal.Label{{Label: "gen in (4,5)"}})
	if err != nil {
		panic(err)
	}
	pool := baremetal.Pool{Name: "web", Replicas: 3, Selector: selector}
	changes := baremetal.Plan(pool, hosts, baremetal.User{Name: "acme", MaxHosts: 2, Selector: labels.Everything()})
	fmt.Println(changes.Grant, changes.Reason)
	fmt.Println(changes.Message)
	// Output:
	// [a1 a3] QuotaExceeded
	// pool web wants 3 and has 2: user acme is at its quota of 2
}

func ExamplePause() {
	host := &metav1.ObjectMeta{Name: "a1"}
	fmt.Println(baremetal.Pause(host))
	host.Annotations[baremetal.BmhPausedAnnotation] = "metal3.io/capm3"
	fmt.Println(baremetal.Unpause(host))
	// Output:
	// true <nil>
	// false host a1 is paused by "metal3.io/capm3"
}

func ExampleNetworkAnnotation() {
	fmt.Println(baremetal.NetworkAnnotation{})
	fmt.Println(baremetal.NetworkAnnotation{Itfs: []string{"eno1"}, Vlans: map[string]string{"data": "100"}})
	// Output:
	// {"itfs":[],"vlans":{}}
	// {"itfs":["eno1"],"vlans":{"data":"100"}}
}
