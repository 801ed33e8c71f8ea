package ovn_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ovn"
)

func holding(s ovn.Subnet, list string) ovn.Subnet {
	s.Held = cidrs(list)
	return s
}

func uplink(name string, change func(*ovn.Uplink)) ovn.VPC {
	v := uplinked(name)
	change(v.Uplink)
	return v
}

func claimsOf(resources []ovn.Resource) func(ovn.ID) ([]ovn.Claim, error) {
	return func(parent ovn.ID) (claims []ovn.Claim, _ error) {
		for _, r := range resources {
			if c := r.Claim(); c.Parent == parent {
				claims = append(claims, c)
			}
		}
		return claims, nil
	}
}

func TestWhoGetsWhichPrefixAndAddress(t *testing.T) {
	type list = []ovn.Resource
	asks := func(name string, v4, v6 int) ovn.Subnet {
		return ovn.Subnet{Namespace: "t", Name: name, VPC: "red", IPv4PrefixLength: v4, IPv6PrefixLength: v6}
	}
	at := func(name, list string) ovn.VPC {
		return uplink(name, func(u *ovn.Uplink) { u.Addresses = addrs(list) })
	}
	underlay := func(change func(*ovn.UnderlayNetwork)) ovn.Resource { return with(public(), change) }
	for _, test := range []struct {
		name string
		// stored have rows, beside VPC red and the underlay; claimed have none.
		stored, claimed, apply list
		// want has a part of each result or error.
		want []string
	}{
		{name: "the lowest that is free, in each family",
			apply: list{asks("a", 24, 64), asks("b", 25, 0), asks("c", 24, 56), asks("d", 25, 0)},
			want:  []string{"[10.0.0.0/24 fd00::/64]", "[10.0.1.0/25]", "[10.0.2.0/24 fd00:0:0:100::/56]", "[10.0.1.128/25]"}},
		{name: "a named prefix is reserved before one is chosen",
			claimed: list{subnet("x", "10.0.1.0/24")}, apply: list{subnet("a", ""), subnet("b", "10.0.0.0/24")},
			want: []string{"[10.0.2.0/24]", "[10.0.0.0/24]"}},
		{name: "the rows remember a prefix",
			stored: list{subnet("a", ""), subnet("b", "")}, apply: list{subnet("b", "")}, want: []string{"[10.0.1.0/24]"}},
		{name: "holders get theirs back after the rows were lost",
			claimed: list{holding(subnet("x", ""), "10.0.0.0/24")}, apply: list{subnet("a", ""), holding(subnet("b", ""), "10.0.1.0/24")},
			want: []string{"[10.0.2.0/24]", "[10.0.1.0/24]"}},
		{name: "holders outrank their own rows from an old backup",
			stored: list{subnet("a", ""), subnet("b", "")}, claimed: list{holding(subnet("b", ""), "10.0.0.0/24")},
			apply: list{holding(subnet("a", ""), "10.0.1.0/24"), subnet("c", "")}, want: []string{"[10.0.1.0/24]", "[10.0.2.0/24]"}},
		{name: "a holder waits for another's rows, and nobody takes the rest",
			stored: list{subnet("old", "10.0.0.0/25")}, apply: list{holding(subnet("a", ""), "10.0.0.0/24"), asks("b", 25, 0)},
			want: []string{"10.0.0.0/24 overlaps 10.0.0.0/25 of Subnet t/old", "[10.0.1.0/25]"}},
		{name: "an overlapping newcomer is refused",
			stored: list{subnet("a", "10.0.1.0/24")}, apply: list{subnet("b", "10.0.1.128/25"), subnet("a", "10.0.1.0/24")},
			want: []string{"cidrs: 10.0.1.128/25 overlaps 10.0.1.0/24 of Subnet t/a", "[10.0.1.0/24]"}},
		{name: "the earlier claim wins, whoever is applied first",
			claimed: list{subnet("a", "10.0.1.0/24"), subnet("b", "10.0.1.128/25")}, apply: list{subnet("b", "10.0.1.128/25")},
			want: []string{"overlaps 10.0.1.0/24 of Subnet t/a"}},
		{name: "a refused claim blocks nobody",
			stored: list{subnet("a", "")}, claimed: list{subnet("x", "10.0.0.0/16")}, apply: list{subnet("b", "")}, want: []string{"[10.0.1.0/24]"}},
		{name: "a subnet that fails gives back its other family",
			apply: list{asks("a", 24, 40), subnet("b", "")}, want: []string{"ipv6PrefixLength: VPC red has no free IPv6 /40", "[10.0.0.0/24]"}},
		{name: "outside the blocks", apply: list{subnet("a", "10.1.0.0/24")}, want: []string{"10.1.0.0/24 is not within a block of VPC red"}},
		{name: "a gateway outside the chosen prefix",
			apply: list{with(subnet("a", ""), func(s *ovn.Subnet) { s.Gateways = addrs("10.0.7.1") })}, want: []string{"10.0.7.1 is no host address of 10.0.0.0/24"}},
		{name: "a block in use stays",
			stored: list{subnet("a", "")}, apply: list{ovn.VPC{Name: "red", CIDRs: cidrs("10.1.0.0/16")}}, want: []string{"Subnet t/a has 10.0.0.0/24"}},

		{name: "uplinks take the ranges in order, around named addresses",
			apply: list{uplinked("a"), uplinked("b"), at("c", "192.0.2.12"), uplinked("d")},
			want:  []string{"[192.0.2.11 2001:db8::11]", "[192.0.2.13 2001:db8::12]", "[192.0.2.12 2001:db8::13]", "no free IPv4 address"}},
		{name: "an uplink has only the VPC's families",
			apply: list{with(uplinked("a"), func(v *ovn.VPC) { v.CIDRs = cidrs("fd00::/48") })}, want: []string{"[2001:db8::11]"}},
		{name: "a held address outlasts the rows and the range",
			apply: list{uplinked("a"), uplink("b", func(u *ovn.Uplink) { u.Held = addrs("192.0.2.200 2001:db8::11") })},
			want:  []string{"[192.0.2.11 2001:db8::12]", "[192.0.2.200 2001:db8::11]"}},
		{name: "bad uplink addresses",
			stored: list{uplinked("a")}, apply: list{at("b", "192.0.2.11"), at("c", "192.0.2.1"), at("d", "192.0.2.99"), at("e", "198.51.100.1")},
			want: []string{"192.0.2.11 belongs to VPC a", "not its gateway", "outside the addressRanges", "must be a host address"}},
		{name: "the network address and gateway are never given",
			apply: list{underlay(func(u *ovn.UnderlayNetwork) { u.AddressRanges = ranges("192.0.2.0-192.0.2.255 2001:db8::-2001:db8::9") }), uplinked("a")},
			want:  []string{"[]", "[192.0.2.2 2001:db8::2]"}},
		{name: "without ranges, an uplink names its address",
			apply: list{underlay(func(u *ovn.UnderlayNetwork) { u.AddressRanges = nil }), uplinked("a"), at("b", "192.0.2.99 2001:db8::9")},
			want:  []string{"[]", "has no IPv4 addressRanges", "[192.0.2.99 2001:db8::9]"}},
		{name: "an uplink needs a gateway chassis",
			apply: list{underlay(func(u *ovn.UnderlayNetwork) { u.GatewayChassis = nil }), uplinked("a")}, want: []string{"[]", "needs at least one gatewayChassis"}},
		{name: "an underlay network keeps what its uplinks need",
			stored: list{uplinked("a")}, apply: list{underlay(func(u *ovn.UnderlayNetwork) { u.Gateways = addrs("192.0.2.11") })},
			want: []string{"would break the uplink of VPC a"}},
		{name: "a block may not overlap the underlay network",
			apply: list{with(uplinked("a"), func(v *ovn.VPC) { v.CIDRs = cidrs("192.0.0.0/16") })}, want: []string{"overlaps 192.0.2.0/24"}},
		{name: "one wire has each network once",
			apply: list{underlay(func(u *ovn.UnderlayNetwork) { u.Name = "twin" }), underlay(func(u *ovn.UnderlayNetwork) { u.Name, u.VLAN = "other", 200 })},
			want:  []string{"UnderlayNetwork public has 192.0.2.0/24 on the same", "[]"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			rows, err := ovn.Build(instance, append(test.stored, vpc("red"), public())...)
			testkit.Must(t, err)
			for i := range rows { // the database replaces placeholders
				rows[i].UUID = "stored-" + rows[i].UUID
				for _, column := range rows[i].Table.Children() {
					for j, child := range rows[i].Columns[column] {
						rows[i].Columns[column][j] = "stored-" + child
					}
				}
			}
			_, results := ovn.Plan(instance, rows, ovn.Request{Apply: test.apply, Claims: claimsOf(test.claimed)})
			for i, r := range results {
				got := fmt.Sprint(r.CIDRs)
				if r.Err != nil {
					got = r.Err.Error()
				} else if r.UplinkAddresses != nil {
					got = fmt.Sprint(r.UplinkAddresses)
				}
				testkit.Contains(t, got, test.want[i])
			}
		})
	}
}

func TestNothingIsChosenWhileClaimsCannotBeRead(t *testing.T) {
	tx, results := ovn.Plan(instance, ovn.Rows{}, ovn.Request{
		Apply:  []ovn.Resource{vpc("red"), subnet("a", "")},
		Claims: func(ovn.ID) ([]ovn.Claim, error) { return nil, errors.ErrUnsupported },
	})
	testkit.Fails(t, results[1].Err, errors.ErrUnsupported)
	testkit.Equal(t, nil, tx.Insert.Find(ovn.LogicalSwitch, ovn.MarkInstance, instance))
}
