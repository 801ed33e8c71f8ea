package ovn_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func randomResource(r *rand.Rand) ovn.Resource {
	routes := func() (list []ovn.Route) {
		for _, destination := range []string{"0.0.0.0/0", "10.0.0.0/22", "172.16.0.0/12"} {
			if r.IntN(2) == 0 {
				list = append(list, route(destination, pick(r, "uplink", "blackhole", "10.0.0.5", "10.0.0.5 10.0.1.5", "10.1.0.5 192.0.2.7")))
			}
		}
		return list
	}
	switch name := pick(r, "red", "blue"); r.IntN(8) {
	case 0:
		return with(public(), func(u *ovn.UnderlayNetwork) {
			u.Name, u.PhysicalNetwork, u.VLAN, u.Gateways = pick(r, "public", "spare"), "", pick(r, 0, 100), addrs(pick(r, "", "192.0.2.254", "192.0.2.11"))
			u.GatewayChassis = pick(r, nil, []string{"a"}, []string{"a", "b"}, []string{"b", "a"})
		})
	case 1, 2:
		v := ovn.VPC{Name: name, CIDRs: cidrs(pick(r, "10.0.0.0/22", "10.0.0.0/22 fd00::/62", "10.1.0.0/23 10.0.0.0/22 fd00::/62")), Routes: routes()}
		if r.IntN(3) > 0 {
			v.Uplink = &ovn.Uplink{UnderlayNetwork: pick(r, "public", "spare"), NoSNAT: r.IntN(3) == 0, Addresses: addrs(pick(r, "", "", "192.0.2.12"))}
		}
		return v
	case 3:
		return ovn.RouteTable{Namespace: "t", Name: pick(r, "x", "y"), VPC: name, Routes: routes()}
	default:
		s := subnet(fmt.Sprint("s", r.IntN(8)), pick(r, "", "", "10.0.0.0/23", "10.0.1.0/25", "10.1.0.0/24"))
		s.VPC, s.IPv6PrefixLength, s.RouteTable, s.DHCP = name, pick(r, 0, 64), pick(r, "", "x", "y"), pick(r, nil, &ovn.DHCP{}, &ovn.DHCP{LeaseSeconds: 5})
		return s
	}
}

// The model is the resources that were accepted, with what they were given.
// Whatever led there, the database must equal a fresh build of those.
func TestAnyHistoryEndsInTheRowsOfItsResources(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l, r, model := newLab(t, ovntest.Options{}), rand.New(rand.NewPCG(seed, 1)), map[ovn.ID]ovn.Resource{}
			for step := 0; step < 150 && !t.Failed(); step++ {
				var req ovn.Request
				for range 1 + r.IntN(4) {
					if res := randomResource(r); r.IntN(4) == 0 {
						req.Delete = append(req.Delete, res.ID())
					} else if !slices.Contains(idsOf(req.Apply), res.ID()) {
						req.Apply = append(req.Apply, res)
					}
				}
				tx, results := ovn.Plan(instance, l.rows(), req)
				testkit.Must(t, l.db.Transact(t.Context(), tx))
				for _, result := range results[len(req.Apply):] {
					if result.Err == nil {
						delete(model, result.ID)
					} else if !errors.Is(result.Err, ovn.ErrInUse) {
						t.Error(result.Err)
					}
				}
				for i, res := range req.Apply {
					if results[i].Err == nil {
						model[res.ID()] = pinned(res, results[i])
					}
				}
				checkDisjoint(t, model)
				resources := slices.Collect(maps.Values(model))
				l.has(resources...)
				l.costs(0, func() { l.apply(resources...) })
			}
		})
	}
}

func pinned(r ovn.Resource, result ovn.Result) ovn.Resource {
	switch r := r.(type) {
	case ovn.Subnet:
		r.Held = result.CIDRs
		return r
	case ovn.VPC:
		if r.Uplink != nil {
			r.Uplink.Held = result.UplinkAddresses
		}
	}
	return r
}

func checkDisjoint(t *testing.T, model map[ovn.ID]ovn.Resource) {
	taken := map[ovn.ID][]netip.Prefix{}
	for _, r := range model {
		c := r.Claim()
		for _, prefix := range c.Held {
			if slices.ContainsFunc(taken[c.Parent], prefix.Overlaps) {
				t.Errorf("%s has %s, but %s also has %s", c.Owner, prefix, c.Parent, taken[c.Parent])
			}
			taken[c.Parent] = append(taken[c.Parent], prefix)
		}
	}
}
