package baremetalctrl_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
)

// audit fails the test if, at any moment, a server is in two namespaces or a
// user has more leases than its quota.
func (f *fixture) audit(quotas map[string]int) {
	var watching sync.WaitGroup
	f.t.Cleanup(watching.Wait)
	follow := func(list client.ObjectList, see func(obj client.Object, exists bool), opts ...client.ListOption) {
		start := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
		w, err := plane.Client.Watch(f.t.Context(), list, append(opts, start)...)
		testkit.Must(f.t, err)
		watching.Go(func() {
			for e := range w.ResultChan() {
				if obj, ok := e.Object.(client.Object); ok {
					see(obj, e.Type != watch.Deleted)
				}
			}
		})
	}
	leases, places := map[string]*v1alpha1.Lease{}, map[string]string{}
	follow(&v1alpha1.BaremetaldefList{}, func(obj client.Object, _ bool) {
		old, lease := leases[obj.GetName()], obj.(*server).Status.Lease
		if old != nil && (lease == nil || lease.ID != old.ID) && (old.Release == nil || !old.Release.Revoked) {
			f.t.Errorf("the lease on %s ended without a release", obj.GetName())
		}
		leases[obj.GetName()] = lease
		held := map[string]int{}
		for _, lease := range leases {
			if lease == nil {
				continue
			}
			if held[lease.User]++; held[lease.User] > quotas[lease.User] {
				f.t.Errorf("user %s is over its quota", lease.User)
			}
		}
	}, client.InNamespace(f.broker))
	follow(&metal3.BareMetalHostList{}, func(h client.Object, exists bool) {
		switch name, ns := h.GetName(), h.GetNamespace(); {
		case !slices.Contains(f.others, ns):
		case !exists:
			delete(places, name)
		case places[name] != "" && places[name] != ns:
			f.t.Errorf("%s is in two pools", name)
		default:
			places[name] = ns
		}
	})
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

// checkDeliveries finds a host and a working Secret for each lease, and no others.
func (f *fixture) checkDeliveries() {
	for _, s := range f.servers() {
		for _, ns := range f.others {
			lent := s.Status.Lease != nil && s.Status.Lease.Pool.Namespace == ns
			secret := &corev1.Secret{ObjectMeta: named(ns, s.Name+"-proxy")}
			testkit.Equal(f.t, []bool{lent, lent}, []bool{f.exists(&host{ObjectMeta: named(ns, s.Name)}), f.exists(secret)})
			if lent {
				testkit.Equal(f.t, baremetal.HashPassword(string(secret.Data["password"])), s.Status.Lease.PasswordHash)
			}
		}
	}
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
		var released []string
		return controllertest.Scenario{Controller: f.controller(), Steps: []controllertest.Step{
			{Until: func() error { return f.settled(2, a, b) }, Check: f.checkDeliveries},
			{
				Do: func() {
					released = b.Status.Hosts
					for _, name := range released {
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
				Check: func() {
					f.checkDeliveries()
					for _, name := range released {
						testkit.Equal(t, redfishtest.System{}, f.bmc.System(name[1:]))
					}
				},
			},
		}}
	})
}
