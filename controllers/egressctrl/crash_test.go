package egressctrl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
)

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
	invariant.During(c, plane.Client, invariant.EgressRules()...)
	// A namespace whose pin is refused has an annotation that is not published.
	inOrder := func(refused ...string) func() {
		return func() { testkit.Must(c, invariant.Egress(c.Context(), plane.Client, refused...)) }
	}
	const x = "10.1.0.1,10.2.0.1"
	pool := usualPool()
	until := func(namespaces, sdn, ovn string) func() error {
		return func() error { return errors.Join(c.isServing(namespaces), c.isCarrying(sdn, ovn)) }
	}
	return controllertest.Scenario{Controller: c.controller(), Steps: []controllertest.Step{
		{Do: func() { c.join("x"); c.create(pool) }, Until: until("x="+x, "a1=10.1.0.1 b1=10.2.0.1", "a1 a2 b1"), Check: inOrder()},
		{
			Do:    func() { c.join("w", strings.Split(x, ",")...); c.failNode("a1") },
			Until: until(fmt.Sprintf("w=%s/ x=%s", x, x), "a2=10.1.0.1 b1=10.2.0.1", "a1 a2 b1"),
			Check: inOrder("w"),
		},
		{Do: func() { c.annotate("x", egress.NamespaceAnnotation, nil) }, Until: until("w="+x+" x=", "a2=10.1.0.1 b1=10.2.0.1", "a1 a2 b1"), Check: inOrder()},
		{
			Do:    func() { testkit.Must(c, plane.Client.Delete(c.Context(), pool)) },
			Until: func() error { return is("", c.pool().Name) },
			Check: func() { testkit.Must(c, until("w= x=", "", "")()); inOrder()() },
		},
	}}
}
