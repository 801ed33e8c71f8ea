package clusterapictrl_test

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/controllers/controllertest"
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
				return s
			})
		})
	}
}

func TestACrashAfterAnyWriteGivesNoDuplicateAndNoLeak(t *testing.T) {
	crashEachSource(t, func(f *fixture) controllertest.Scenario {
		pool, a, b := f.pool(), f.claim("a"), f.claim("b")
		return controllertest.Scenario{Steps: []controllertest.Step{{
			Until: func() error { return errors.Join(f.has(a, "Ready", "True"), f.has(b, "Ready", "True")) },
			Check: func() { f.wantHeld("10.0.0.2", "10.0.0.3"); f.wantAttached(a, v1alpha1.IPPoolKind, pool) },
		}, {
			Do:    func() { f.delete(a, b, pool, &corev1.Secret{ObjectMeta: f.meta("netbox")}) },
			Until: func() error { return f.areGone(a, b, pool, &corev1.Secret{ObjectMeta: f.meta("netbox")}) },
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
