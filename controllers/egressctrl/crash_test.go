package egressctrl_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	ocpnetv1 "github.com/openshift/api/network/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/internal/testkit"
)

// forbidSharing fails the test if two objects of a kind ever have one address.
func (c *cluster) forbidSharing(kind client.ObjectList) {
	testkit.Must(c, plane.Client.List(c.Context(), kind))
	w, err := plane.Client.Watch(c.Context(), kind, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: kind.GetResourceVersion()}})
	testkit.Must(c, err)
	var watching sync.WaitGroup
	c.Cleanup(watching.Wait)
	watching.Go(func() {
		has := map[string][]string{}
		for event := range w.ResultChan() {
			var name string
			var addrs []string
			switch obj := event.Object.(type) {
			case *ocpnetv1.HostSubnet:
				name, addrs = obj.Name, egress.GetHostHostSubnetEgressIPsAsStrings(obj.EgressIPs)
			case *ocpnetv1.NetNamespace:
				name, addrs = obj.Name, egress.GetNetNamespaceEgressIPsAsStrings(obj.EgressIPs)
			case *ovnkube.EgressIP:
				name, addrs = obj.Name, obj.Spec.EgressIPs
			}
			if delete(has, name); event.Type == watch.Deleted {
				continue
			}
			for other, theirs := range has {
				if slices.ContainsFunc(addrs, func(addr string) bool { return slices.Contains(theirs, addr) }) {
					c.Errorf("%T: %s has %v while %s has %v", event.Object, name, addrs, other, theirs)
				}
			}
			has[name] = addrs
		}
	})
}

// The planner's own tests crash far more scenarios; this one adds the real server.
func TestACrashAfterAnyWriteGivesNoDuplicateAndLosesNoAddress(t *testing.T) {
	plane.Require(t)
	for _, plugin := range []egress.Plugin{egress.OpenShiftSDN, egress.OVNKubernetes} {
		t.Run(string(plugin), func(t *testing.T) {
			plane.Crash(t, func(t *testing.T) controllertest.Scenario { return crashScenario(newCluster(t, plugin)) })
		})
	}
}

func crashScenario(c *cluster) controllertest.Scenario {
	for _, kind := range []client.ObjectList{&ocpnetv1.HostSubnetList{}, &ocpnetv1.NetNamespaceList{}, &ovnkube.EgressIPList{}} {
		c.forbidSharing(kind)
	}
	const x = "10.1.0.1,10.2.0.1"
	pool := usualPool()
	until := func(namespaces, sdn, ovn string) func() error {
		return func() error { return errors.Join(c.isServing(namespaces), c.isCarrying(sdn, ovn)) }
	}
	return controllertest.Scenario{Controller: c.controller(), Steps: []controllertest.Step{
		{Do: func() { c.join("x"); c.create(pool) }, Until: until("x="+x, "a1=10.1.0.1 b1=10.2.0.1", "a1 a2 b1")},
		{
			Do:    func() { c.join("w", strings.Split(x, ",")...); c.failNode("a1") },
			Until: until(fmt.Sprintf("w=%s/ x=%s", x, x), "a2=10.1.0.1 b1=10.2.0.1", "a1 a2 b1"),
		},
		{Do: func() { c.annotate("x", egress.NamespaceAnnotation, nil) }, Until: until("w="+x+" x=", "a2=10.1.0.1 b1=10.2.0.1", "a1 a2 b1")},
		{
			Do:    func() { testkit.Must(c, plane.Client.Delete(c.Context(), pool)) },
			Until: func() error { return is("", c.pool().Name) },
			Check: func() { testkit.Must(c, until("w= x=", "", "")()) },
		},
	}}
}
