package baremetalctrl_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/internal/testkit"
)

// audit fails the test if, at any moment, a server is in two namespaces or a
// user has more leases than its quota.
func (f *fixture) audit(quotas map[string]int) {
	invariant.During(f.t, plane.Client, invariant.BaremetalRules(quotas, f.broker, f.others...)...)
}

// settled returns nil once n servers are delivered, the others are Free, and
// the pools say so.
func (f *fixture) settled(n int, pools ...*pool) error {
	var reported, leased []string
	for _, p := range pools {
		reported = append(reported, get(f, p).Status.Hosts...)
	}
	for _, s := range f.servers() {
		switch ready := conditions.Current(&s, conditions.Ready); {
		case ready == nil || ready.Reason != "Free" && ready.Reason != "Leased" || ready.Reason != string(s.Status.Phase):
			return fmt.Errorf("%s has the status %+v", s.Name, s.Status)
		case s.Status.Lease != nil:
			leased = append(leased, s.Name)
		}
	}
	if slices.Sort(reported); len(leased) != n || !slices.Equal(reported, leased) {
		return fmt.Errorf("%v are leased, and the pools report %v", leased, reported)
	}
	return nil
}

func (f *fixture) checkDeliveries() {
	testkit.Must(f.t, invariant.Baremetal(f.t.Context(), plane.Client, f.bmc, f.broker, f.others...))
}

func TestCompetingPoolsSurviveACrashAfterAnyWrite(t *testing.T) {
	t.Parallel()
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		f := newFixture(t, 2)
		second := f.newTenant()
		f.user("acme", 1)
		f.user("beta", 2)
		f.audit(map[string]int{"acme": 1, "beta": 2})
		a, b := f.pool("a", 2), f.pool("b", 2, func(p *pool) { p.Namespace, p.Spec.User = second, "beta" })
		return controllertest.Scenario{Controller: f.controller(), Steps: []controllertest.Step{
			{Until: func() error { return f.settled(2, a, b) }, Check: f.checkDeliveries},
			{
				Do: func() {
					for _, name := range b.Status.Hosts {
						f.bmc.SetSystem(name[1:], redfishtest.System{On: true})
					}
					f.delete(b)
				},
				Until: func() error {
					if f.exists(b) {
						return errors.New("pool b is still there")
					}
					return f.settled(1, a)
				},
				Check: f.checkDeliveries,
			},
		}}
	})
}
