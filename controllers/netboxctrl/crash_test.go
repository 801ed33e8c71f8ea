package netboxctrl_test

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
)

func crashEachKind(t *testing.T, scenario func(f *fixture, k kind) controllertest.Scenario) {
	t.Parallel()
	plane.Require(t)
	for _, k := range kinds {
		t.Run(string(k.Kind), func(t *testing.T) {
			t.Parallel()
			plane.Crash(t, func(t *testing.T) controllertest.Scenario {
				f := newFixture(t, plane)
				s := scenario(f, k)
				s.Controller = f.controller()
				return invariant.Throughout(t, plane.Client, s, func() error { return invariant.NetBox(t.Context(), plane.Client, f.Server, f.ns) },
					invariant.NetBoxRules(f.ns)...)
			})
		})
	}
}

// lifeOf creates, changes and deletes a resource that is to hold k.first.
func (f *fixture) lifeOf(obj object, k kind) []controllertest.Step {
	ready := func() error { return f.isReady(obj, metav1.ConditionTrue) }
	return []controllertest.Step{
		{Do: func() { f.create("a", obj) }, Until: ready, Check: func() { f.wantValues(k, k.first) }},
		{
			Do:    func() { f.patch(obj, `{"spec":{"description":"changed"}}`) },
			Until: ready,
			Check: func() { f.wantValues(k, k.first); testkit.Contains(f.t, f.held(k)[0].Description, "changed") },
		},
		{Do: func() { f.delete(obj) }, Until: func() error { return f.areGone(obj, f.child(obj, k)) }, Check: func() { f.wantValues(k) }},
	}
}

func TestAClaimSurvivesACrashAfterAnyWrite(t *testing.T) {
	crashEachKind(t, func(f *fixture, k kind) controllertest.Scenario {
		return controllertest.Scenario{Steps: f.lifeOf(k.claim(parent), k)}
	})
}

func TestAFixedValueSurvivesACrashAfterAnyWrite(t *testing.T) {
	crashEachKind(t, func(f *fixture, k kind) controllertest.Scenario {
		return controllertest.Scenario{Steps: f.lifeOf(k.fixed(), k)}
	})
}

func TestAClaimDeletedAfterAnyCrashLeaksNothing(t *testing.T) {
	crashEachKind(t, func(f *fixture, k kind) controllertest.Scenario {
		claim, deleted := k.claim(parent), false
		remove := func() { f.delete(claim); deleted = true }
		return controllertest.Scenario{WhileDown: remove, Steps: []controllertest.Step{
			{Do: func() { f.create("a", claim) }, Until: func() error {
				if deleted {
					return nil
				}
				return f.isReady(claim, metav1.ConditionTrue)
			}},
			{Do: remove, Until: func() error { return f.areGone(claim, f.child(claim, k)) }, Check: func() { f.wantValues(k) }},
		}}
	})
}

func TestAClaimThatGainsATenantAfterAnyCrashKeepsItsObject(t *testing.T) {
	crashEachKind(t, func(f *fixture, k kind) controllertest.Scenario {
		f.AddRef(netbox.Tenant, "Acme")
		claim := k.claim(parent)
		return controllertest.Scenario{
			WhileDown: func() { f.patch(claim, `{"spec":{"tenant":"Acme"}}`) },
			Steps:     f.lifeOf(claim, k)[:1],
		}
	})
}

func TestTwoClustersWithOneManifestShareNothing(t *testing.T) {
	const each = 12
	east := setup(t)
	// A second cluster, so that the namespace can have the same name.
	second := &controllertest.ControlPlane{CRDs: plane.CRDs, AddToScheme: plane.AddToScheme}
	t.Cleanup(func() { testkit.Must(t, second.Stop()) })
	second.Require(t)
	west := &fixture{Server: east.Server, t: t, plane: second, ns: east.ns}
	west.createNamespace(east.ns)
	east.opts.Instance, west.opts.Instance = "east", "west"

	claims := map[*fixture][]object{}
	for _, f := range []*fixture{east, west} {
		for i := range each * len(kinds) {
			claims[f] = append(claims[f], f.create(fmt.Sprint("c", i), kinds[i%3].claim(parent)))
		}
	}
	east.run()
	west.run()
	var values []netbox.Value
	for f, claims := range claims {
		for i, claim := range claims {
			value, err := netbox.ParseValue(kinds[i%3].Kind, valueOf(f.ready(claim)))
			testkit.Must(t, err)
			for _, other := range values {
				if (value.Kind == netbox.Prefix) == (other.Kind == netbox.Prefix) && value.Span().Overlaps(other.Span()) {
					t.Errorf("%s %s overlaps %s %s", value.Kind, value, other.Kind, other)
				}
			}
			values = append(values, value)
		}
	}
	for _, k := range kinds {
		testkit.Equal(t, 2*each, len(east.held(k)))
	}

	for _, claim := range claims[east] {
		east.delete(claim)
	}
	for i, claim := range claims[east] {
		east.gone(claim, east.child(claim, kinds[i%3]))
	}
	for i, k := range kinds {
		var want []string
		for j := i; j < len(claims[west]); j += 3 {
			want = append(want, valueOf(claims[west][j]))
		}
		testkit.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(east.values(k))))
	}
}
