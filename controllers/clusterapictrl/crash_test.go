package clusterapictrl_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
)

func crashEachSource(t *testing.T, scenario func(f *fixture) controllertest.Scenario) {
	t.Parallel()
	plane.Require(t)
	for name, inNetBox := range sources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plane.Crash(t, func(t *testing.T) controllertest.Scenario {
				f := newFixture(t, inNetBox)
				s := scenario(f)
				s.Controller = f.controller()
				return invariant.Throughout(t, plane.Client, s, func() error { return invariant.ClusterAPI(t.Context(), plane.Client, f.Server, f.ns, gateway) },
					invariant.ClusterAPIRules(f.ns)...)
			})
		})
	}
}

func TestACrashAfterAnyWriteGivesNoDuplicateAndNoLeak(t *testing.T) {
	crashEachSource(t, func(f *fixture) controllertest.Scenario {
		pool, a := f.pool(), f.claim("a")
		claims, want, ending := []client.Object{a}, []string{"10.0.0.2"}, false
		all := func() []client.Object { return append(slices.Clone(claims), pool, f.secret()) }
		// The successor finds a rival for whatever the first claim had half taken.
		rival := func() {
			if !ending {
				claims, want = append(claims, f.claim("0")), append(want, "10.0.0.3")
			}
		}
		return controllertest.Scenario{WhileDown: rival, Steps: []controllertest.Step{{
			Until: func() error {
				return errors.Join(f.has(a, "Ready", "True"), f.has(claims[len(claims)-1], "Ready", "True"))
			},
			Check: func() { f.wantHeld(want...); f.wantAttached(a, v1alpha1.IPPoolKind, pool) },
		}, {
			Do:    func() { ending = true; f.delete(all()...) },
			Until: func() error { return f.areGone(all()...) },
			Check: func() {
				if f.wantHeld(); f.inNetBox {
					testkit.Equal(f.t, 1, len(f.Objects(netbox.Address))) // the gateway, once
				}
			},
		}}}
	})
}

func TestAClaimDeletedAfterAnyCrashCoolsAndLeaksNothing(t *testing.T) {
	crashEachSource(t, func(f *fixture) controllertest.Scenario {
		f.pool(delayed(50 * time.Millisecond))
		c, deleted := f.claim("a"), false
		remove := func() { f.delete(c); deleted = true }
		return controllertest.Scenario{WhileDown: remove, Steps: []controllertest.Step{
			{Until: func() error {
				if deleted {
					return nil
				}
				return f.has(c, "Ready", "True")
			}},
			{Do: remove, Until: func() error { return f.areGone(c, addressOf(c)) }, Check: func() { f.wantHeld() }},
		}}
	})
}
