package floatingipctrl_test

import (
	"errors"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
)

// crashFixture has foreign addresses, and a check that Neutron holds them
// unchanged and, beside them, one address for each server.
func crashFixture(t *testing.T) (f *fixture, check func(servers ...string)) {
	f = simulated(t)
	invariant.During(t, plane.Client, invariant.FloatingIPRules(f.ns)...)
	f.server("stranger")
	foreign := []floatingip.Address{
		f.sim.AddAddress(f.public, f.ports["stranger"].ID, ""),
		f.sim.AddAddress(f.public, "", floatingip.Mark{Owner: floatingip.Owner{Instance: "other", Namespace: f.ns, Name: "web"}}.String()),
	}
	return f, func(servers ...string) {
		t.Helper()
		testkit.Must(t, invariant.FloatingIP(t.Context(), plane.Client, f.sim, f.opts.Instance, f.ns))
		if f.holds(append(servers, "", "stranger")...); !slices.Equal(foreign, f.addresses()[:2]) {
			t.Errorf("foreign addresses have changed: %+v", f.addresses())
		}
	}
}

func TestASetSurvivesACrashWhileNodesComeAndGo(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		f, check := crashFixture(t)
		set, nodes := f.set("edge", ""), []string{"a"}
		f.join("a")
		turnOver := func(name string) {
			f.delete(f.node(nodes[0]))
			f.join(name)
			nodes = []string{name}
		}
		served := func() error { return f.serving(set, nodes...) }
		return controllertest.Scenario{
			Controller: f.controllerWith(floatingipctrl.Setup),
			WhileDown:  func() { turnOver("while-down") },
			Steps: []controllertest.Step{
				{Do: func() { f.create(set) }, Until: served, Check: func() { check(nodes...) }},
				{Do: func() { turnOver("b") }, Until: served, Check: func() { check(nodes...) }},
				{Do: func() { f.delete(set) }, Until: func() error { return f.areGone(set) }, Check: func() {
					check()
					fips, associates := f.children()
					testkit.Equal(t, 0, len(fips)+len(associates))
				}},
			},
		}
	})
}

func TestARetainedAddressSurvivesACrash(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		f, check := crashFixture(t)
		set, id := f.set("edge", v1beta1.Retain), ""
		f.join("a")
		return controllertest.Scenario{
			Controller: f.controllerWith(floatingipctrl.Setup),
			Steps: []controllertest.Step{
				{Do: func() { f.create(set) }, Until: func() error { return f.serving(set, "a") }, Check: func() { id = f.addressOf("a").ID }},
				{Do: func() { f.label("a", false); f.join("b") }, Until: func() error { return f.serving(set, "b") }, Check: func() {
					check("b")
					testkit.Equal(t, id, f.addressOf("b").ID)
				}},
			},
		}
	})
}

func TestAFloatingIPAndItsAssociateSurviveACrash(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		f, check := crashFixture(t)
		fip, associate := f.fip("web"), f.associate("web", "web", "a")
		f.join("a")
		ready := func(obj object) func() error { return func() error { return f.isReady(obj, metav1.ConditionTrue) } }
		return controllertest.Scenario{
			Controller: f.controllerWith(floatingipctrl.Setup),
			Steps: []controllertest.Step{
				{Do: func() { f.create(fip) }, Until: ready(fip), Check: func() { check("") }},
				{Do: func() { f.create(associate) }, Until: ready(associate), Check: func() { check("a") }},
				{Do: func() { f.delete(associate) }, Until: func() error { return errors.Join(f.areGone(associate), ready(fip)()) }, Check: func() { check("") }},
				{Do: func() { f.delete(fip) }, Until: func() error { return f.areGone(fip) }, Check: func() { check() }},
			},
		}
	})
}
