package baremetal_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

var anything = labels.Everything()

func TestPlan(t *testing.T) {
	hosts := []baremetal.Host{
		{Name: "e", Phase: v1alpha1.Free, Labels: labels.Set{"gpu": ""}},
		{Name: "d", Phase: v1alpha1.Free},
		{Name: "c", Phase: v1alpha1.Free, Unschedulable: true},
		{Name: "b", Phase: v1alpha1.Quarantined},
		{Name: "a", Phase: v1alpha1.Releasing},
		{Name: "0"},
	}
	gpu, err := baremetal.ParseConstraints([]baremetal.Label{{Label: "gpu"}})
	testkit.Must(t, err)
	held := func(name string, second int64, used bool) baremetal.Held {
		return baremetal.Held{Name: name, Since: time.Unix(second, 0), Usage: baremetal.Usage{ConsumerRef: used}}
	}
	idle := []baremetal.Held{held("x", 2, false), held("y", 1, false), held("z", 2, false)}
	used := []baremetal.Held{held("x", 1, false), held("y", 2, true), held("z", 3, true)}
	acme := baremetal.User{Name: "acme", MaxHosts: 3, Selector: anything}
	with := func(leased, quarantined int) baremetal.User {
		u := acme
		u.Leased, u.Quarantined = leased, quarantined
		return u
	}
	type (
		pool = baremetal.Pool
		want = baremetal.Changes
	)
	for name, test := range map[string]struct {
		pool pool
		user baremetal.User
		want want
	}{
		"first by name": {pool{Replicas: 1, Selector: anything}, acme, want{Grant: []string{"d"}}},
		"constraint":    {pool{Replicas: 1, Selector: gpu}, acme, want{Grant: []string{"e"}}},
		"user's selector": {
			pool{Replicas: 1, Selector: anything}, baremetal.User{MaxHosts: 1, Selector: gpu}, want{Grant: []string{"e"}},
		},
		"too few": {pool{Replicas: 3, Selector: anything}, acme, want{
			Grant: []string{"d", "e"}, Reason: "NoMatchingHost",
			Message: "pool web wants 3 and has 2: no free host matches its constraints and its user's hostSelector",
		}},
		"quota": {pool{Replicas: 2, Selector: anything}, with(2, 3), want{
			Grant: []string{"d"}, Reason: "QuotaExceeded", Message: "pool web wants 2 and has 1: user acme is at its quota of 3",
		}},
		"much in quarantine": {pool{Replicas: 1, Selector: anything}, with(1, 5), want{
			Reason: "QuotaExceeded", Message: "pool web wants 1 and has 0: user acme is at its quota of 3, and has left 5 in quarantine",
		}},
		"no selector matches nothing": {pool{Replicas: 1}, acme, want{
			Reason: "NoMatchingHost", Message: "pool web wants 1 and has 0: no free host matches its constraints and its user's hostSelector",
		}},
		"over quota keeps all": {pool{Replicas: 3, Held: idle}, with(9, 0), want{}},
		"newest goes first":    {pool{Replicas: 1, Held: idle}, acme, want{Release: []string{"z", "x"}}},
		"only idle ones go": {pool{Replicas: 1, Held: used}, acme, want{
			Release: []string{"x"}, Reason: "HostsInUse", Message: "pool web wants 1 and has 2: z has a consumerRef, y has a consumerRef",
		}},
		"paused stays small": {pool{Replicas: 1, Paused: true, Selector: anything}, acme, want{Reason: "Paused", Message: "pool web wants 1 and has 0: it is paused"}},
		"paused stays large": {pool{Paused: true, Held: idle}, acme, want{Reason: "Paused", Message: "pool web wants 0 and has 3: it is paused"}},
		"deleted needs no user": {
			pool{Replicas: 3, Paused: true, Deleted: true, Held: idle}, baremetal.User{}, want{Release: []string{"z", "x", "y"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.pool.Name = "web"
			testkit.Equal(t, test.want, baremetal.Plan(test.pool, hosts, test.user))
		})
	}
}

func TestPlanGrantsWhatSortingAndFilteringWould(t *testing.T) {
	dice := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		var hosts []baremetal.Host
		var want []string
		for _, i := range dice.Perm(dice.IntN(1 + dice.IntN(600))) {
			h := baremetal.Host{
				Name: fmt.Sprint("h", i), Labels: labels.Set{"rack": fmt.Sprint(dice.IntN(2)), "gen": fmt.Sprint(dice.IntN(4))},
				Phase: []v1alpha1.Phase{v1alpha1.Free, v1alpha1.Free, v1alpha1.Leased}[dice.IntN(3)], Unschedulable: dice.IntN(9) == 0,
			}
			if hosts = append(hosts, h); h.Phase == v1alpha1.Free && !h.Unschedulable && h.Labels["rack"] == "0" && h.Labels["gen"] != "0" {
				want = append(want, h.Name)
			}
		}
		selector, err := baremetal.ParseConstraints([]baremetal.Label{{Label: "gen!=0"}})
		testkit.Must(t, err)
		pool := baremetal.Pool{Replicas: dice.IntN(12), Selector: selector}
		user := baremetal.User{MaxHosts: dice.IntN(15), Leased: dice.IntN(5), Selector: labels.SelectorFromSet(labels.Set{"rack": "0"})}
		slices.Sort(want)
		want = want[:max(0, min(len(want), pool.Replicas, user.MaxHosts-user.Leased))]

		got := baremetal.Plan(pool, hosts, user)
		testkit.Equal(t, want, got.Grant)
		testkit.Equal(t, len(want) < pool.Replicas, got.Reason != "")
	}
}
