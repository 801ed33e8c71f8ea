package ipam_test

import (
	"errors"
	"math/big"
	"net/netip"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/ipam"
)

func prefixPool(parents string) *ipam.PrefixPool {
	return must(ipam.NewPrefixPool(prefixes(parents)...))
}

func TestPrefixPoolCarvesLowestFirst(t *testing.T) {
	for _, test := range []struct{ name, parents, want string }{
		{"gaps are filled", "10.0.0.0/24", "10.0.0.0/26 10.0.0.128/25 10.0.0.64/27 10.0.0.96/27"},
		{"parents in any order", "10.2.0.0/24 10.0.0.7/32 10.1.0.0/30", "10.2.0.0/24 10.0.0.7/32 10.1.0.0/31 10.1.0.2/31"},
		{"host bits are ignored", "10.0.0.1/24", "10.0.0.0/24"},
		{"mapped parent", "::ffff:10.0.0.0/120", "10.0.0.0/25 10.0.0.128/25"},
		{"all of IPv4", "0.0.0.0/0", "0.0.0.0/2 64.0.0.0/2 128.0.0.0/2 192.0.0.0/2"},
		{"all of IPv6", "::/0", "::/0"},
		{"halves of IPv6", "::/0", "::/1 8000::/1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			pool := prefixPool(test.parents)
			for _, want := range prefixes(test.want) {
				equal(t, "Allocate", must(pool.Allocate(want.Bits())), want)
			}
			equal(t, "Free", pool.Free(), new(big.Int))
			is(t, "one more", errorOf(pool.Allocate(32)), ipam.ErrExhausted)
			equal(t, "Free at the end", pool.Free(), new(big.Int))
		})
	}
}

func TestPrefixNeverSpansTwoParents(t *testing.T) {
	pool := prefixPool("10.0.0.0/25 10.0.0.128/25 10.0.1.0/24")
	is(t, "Reserve", pool.Reserve(prefix("10.0.0.0/24")), ipam.ErrOutsidePool)
	equal(t, "Allocate", must(pool.Allocate(24)), prefix("10.0.1.0/24"))
	is(t, "Allocate", errorOf(pool.Allocate(24)), ipam.ErrExhausted)
}

func TestHostBitsDoNotMakeAnotherNetwork(t *testing.T) {
	var overlap *ipam.OverlapError
	if _, err := ipam.NewPrefixPool(prefixes("10.0.0.0/24 10.0.0.1/24")...); !errors.As(err, &overlap) {
		t.Errorf("got error %v, want an overlap", err)
	}
	pool := prefixPool("10.0.0.0/16")
	is(t, "Reserve", pool.Reserve(prefix("10.0.0.0/24")), nil)
	is(t, "Reserve with host bits", pool.Reserve(prefix("10.0.0.1/24")), ipam.ErrAllocated)
	is(t, "Release in mapped form", pool.Release(prefix("::ffff:10.0.0.1/120")), nil)
}

func TestMappedAddressWithAnIPv4LengthIsNotTakenForIPv6(t *testing.T) {
	subnet, pool := prefix("::ffff:10.0.0.0/24"), prefixPool("::/0")
	is(t, "Reserve", pool.Reserve(prefix("::/24")), nil)
	for _, err := range []error{
		errorOf(ipam.NewPrefixPool(subnet)),
		pool.Release(subnet),
		prefixPool("::/0").Reserve(subnet),
		prefixPool("10.0.0.0/8").Reserve(subnet),
		errorOf(ipam.Subnets(subnet, 26)),
		errorOf(ipam.NthSubnet(subnet, 26, new(big.Int))),
		ipam.CheckDisjoint(subnet, prefix("10.0.0.0/24")),
	} {
		says(t, err, "write the address as 10.0.0.0")
	}
	equal(t, "Hosts is valid", ipam.Hosts(subnet).IsValid(), false)
}

func TestPrefixPoolNamesTheCauseAndLosesNothing(t *testing.T) {
	pool, held := prefixPool("10.0.0.0/16"), prefixes("10.0.0.0/24 10.0.1.0/24")
	is(t, "Reserve", pool.Reserve(held...), nil)
	for _, test := range []struct {
		err  error
		want string
	}{
		{errorOf(pool.Allocate(33)), "from 0 to 32"},
		{errorOf(pool.Allocate(-1)), "from 0 to 32"},
		{errorOf(pool.Allocate(8)), "no free /8 in 10.0.0.0-10.0.255.255: the largest parent is a /16"},
		{pool.Reserve(prefix("10.0.0.0/8")), "it does not fit in one parent"},
		{pool.Reserve(prefixes("10.0.2.0/24 10.0.1.64/26")...), "10.0.1.64/26 is already allocated: it overlaps 10.0.1.0/24"},
		{pool.Reserve(prefix("::a00:200/120")), "outside the pool"},
		{pool.Reserve(netip.Prefix{}), "zero netip.Prefix"},
		{pool.Reserve(netip.PrefixFrom(addr("10.0.2.0"), 40)), "from 0 to 32"},
		{pool.Release(prefix("10.0.0.0/23")), "10.0.0.0/23 is not allocated: it overlaps 10.0.0.0/24"},
		{pool.Release(prefix("10.0.0.0/25")), "10.0.0.0/25 is not allocated: it overlaps 10.0.0.0/24"},
		{pool.Release(prefix("10.0.2.0/24")), "10.0.2.0/24 is not allocated"},
		{errorOf(ipam.NewPrefixPool(prefixes("fd00::/8 10.0.0.0/8")...)), "one pool for each family"},
		{errorOf(ipam.NewPrefixPool(held[0], netip.Prefix{})), "entry 2"},
	} {
		says(t, test.err, test.want)
	}
	equal(t, "Used", slices.Collect(pool.Used()), held)
}

func TestPrefixPoolWithoutParentsRefusesEverything(t *testing.T) {
	for _, pool := range []*ipam.PrefixPool{{}, prefixPool("")} {
		is(t, "Allocate", errorOf(pool.Allocate(128)), ipam.ErrExhausted)
		is(t, "Reserve", pool.Reserve(prefix("::/0")), ipam.ErrOutsidePool)
		is(t, "Release", pool.Release(prefix("0.0.0.0/32")), ipam.ErrOutsidePool)
		equal(t, "IsFree", pool.IsFree(prefix("::/128")), false)
		equal(t, "Size and Free", []*big.Int{pool.Size(), pool.Free()}, []*big.Int{{}, {}})
		equal(t, "Used", slices.Collect(pool.Used()), nil)
	}
}
