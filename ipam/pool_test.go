package ipam_test

import (
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

func TestPoolHandsOutInOrderThenIsExhausted(t *testing.T) {
	const top = "ffff:ffff:ffff:ffff:ffff:ffff:ffff:"
	for _, test := range []struct {
		name             string
		include, exclude string
		whole            bool
		want             string
		count            int
	}{
		{"IPv4 point to point", "10.0.0.0/31", "", false, "10.0.0.0-10.0.0.1", 2},
		{"IPv4 host", "10.0.0.7/32", "", false, "10.0.0.7-10.0.0.7", 1},
		{"IPv6 point to point", "fd00::/127", "", false, "fd00::-fd00::1", 2},
		{"IPv6 host", "fd00::7/128", "", false, "fd00::7-fd00::7", 1},
		{"upper half of a /64", "fd00::caa5:0:0:1-fd00::caa5:0:0:10", "", false, "fd00::caa5:0:0:1-fd00::caa5:0:0:10", 16},
		{"across two /64s", "fd00::ffff:ffff:ffff:ffff-fd00:0:0:1::1", "", false, "fd00::ffff:ffff:ffff:ffff-fd00:0:0:1::1", 3},
		{"range with blanks", "10.0.0.81 - 10.0.0.99", "", false, "10.0.0.81-10.0.0.99", 19},
		{"IPv4 subnet with a gateway", "10.0.12.0/29", "10.0.12.1", false, "10.0.12.2-10.0.12.6", 5},
		{"IPv6 subnet with a gateway", "fd00::/125", "fd00::1", false, "fd00::2-fd00::7", 6},
		{"whole subnet", "10.0.12.0/29", "", true, "10.0.12.0-10.0.12.7", 8},
		{"top of IPv4", "255.255.255.254-255.255.255.255", "", false, "255.255.255.254-255.255.255.255", 2},
		{"top of IPv6", top + "fffe-" + top + "ffff", "", false, top + "fffe-" + top + "ffff", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			spec := ipam.Spec{Include: []string{test.include}, Exclude: strings.Fields(test.exclude), WholeSubnets: test.whole}
			pool := must(ipam.NewPool(must(spec.Set())))
			var want []netip.Addr
			for a := ipRange(test.want).From(); ipRange(test.want).Contains(a); a = a.Next() {
				want = append(want, a)
			}
			equal(t, "addresses", allocate(pool, test.count), want)
			is(t, "one more", errorOf(pool.Allocate()), ipam.ErrExhausted)
		})
	}
}

func TestSizeIsExact(t *testing.T) {
	for subnet, want := range map[string]*big.Int{"0.0.0.0/0": pow2(32), "fd00::/64": pow2(64), "::/0": pow2(128)} {
		pool, all := wholePool(subnet), netipx.RangeOfPrefix(prefix(subnet))
		equal(t, "Size", pool.Size(), want)
		equal(t, "Free", pool.Free(), want)
		is(t, "ReserveRange", pool.ReserveRange(all), nil)
		equal(t, "Free when full", pool.Free(), new(big.Int))
		is(t, "Release", pool.Release(all.To()), nil)
		equal(t, "Free after a release", pool.Free(), big.NewInt(1))
	}
}

// A walk over any of these pools would not end.
func TestHugePoolsAnswerAtOnce(t *testing.T) {
	pool := parsePool("fd00::/64")
	is(t, "first Reserve", pool.Reserve(addr("fd00::1")), nil)
	is(t, "second Reserve", pool.Reserve(addr("fd00::1")), ipam.ErrAllocated)
	is(t, "Reserve of the last", pool.Reserve(addr("fd00::ffff:ffff:ffff:ffff")), nil)
	equal(t, "AllocateRange", count(must(pool.AllocateRange(math.MaxInt))), big.NewInt(math.MaxInt))

	pool = parsePool("fd00::/96")
	equal(t, "IsFree", pool.IsFree(addr("fd00::ffff:ffff")), true)
	is(t, "Reserve", pool.Reserve(addr("fd00::ffff:ffff")), nil)
}

func TestSpellingDoesNotMakeAnotherAddress(t *testing.T) {
	pool := parsePool("FD00::00E9:0ED1 - fd00::e9:ed2")
	equal(t, "Allocate", must(pool.Allocate()).String(), "fd00::e9:ed1")
	is(t, "Reserve", pool.Reserve(addr("FD00::00E9:0ED1")), ipam.ErrAllocated)
	is(t, "Release", pool.Release(addr("FD00::00E9:0ED1")), nil)

	pool = parsePool("10.0.0.5-10.0.0.9")
	is(t, "Reserve of a mapped address", pool.Reserve(addr("::ffff:10.0.0.5")), nil)
	equal(t, "Allocate", must(pool.Allocate()), addr("10.0.0.6"))
	is(t, "ReleaseRange of a mapped range", pool.ReleaseRange(ipRange("::ffff:10.0.0.5-::ffff:10.0.0.6")), nil)

	mapped := must(ipam.NewPool(with(&netipx.IPSet{}, ipRange("::ffff:10.0.0.5-::ffff:10.0.0.6"), ipRange("10.0.0.6-10.0.0.9"))))
	equal(t, "FreeRanges of a mapped set", slices.Collect(mapped.FreeRanges()), slices.Collect(pool.FreeRanges()))
}

func TestPoolNamesTheCauseAndLosesNothing(t *testing.T) {
	pool := must(ipam.ParsePool([]string{"10.0.0.0/24"}, []string{"10.0.0.100"}))
	must(pool.Allocate())
	for _, test := range []struct {
		err  error
		want string
	}{
		{pool.Reserve(addr("10.0.0.2"), addr("10.0.0.1")), "10.0.0.1 is already allocated"},
		{pool.Reserve(addr("10.0.0.2"), addr("10.0.0.2")), "10.0.0.2 is already allocated"},
		{pool.Reserve(addr("10.0.0.100")), "10.0.0.100 is outside the pool (2 ranges within 10.0.0.1-10.0.0.254)"},
		{pool.Reserve(addr("::a00:2")), "::a00:2 is outside the pool"},
		{pool.Reserve(netip.Addr{}), "zero netip.Addr"},
		{pool.Reserve(addr("::ffff:10.0.0.2%eth0")), "has a zone"},
		{parsePool("fe80::/64").Reserve(addr("fe80::1%eth0")), `remove "%eth0"`},
		{pool.Release(addr("10.0.0.2")), "10.0.0.2 is not allocated"},
		{pool.Release(addr("10.0.0.255")), "outside the pool"},
		{errorOf(pool.AllocateRange(0)), "at least 1"},
		{errorOf(pool.AllocateRange(math.MinInt)), "at least 1"},
		{errorOf(pool.AllocateRange(155)), "no 155 consecutive free addresses"},
		{pool.ReserveRange(netipx.IPRange{}), "both ends"},
		{pool.ReserveRange(netipx.IPRangeFrom(addr("10.0.0.9"), addr("10.0.0.2"))), "reversed"},
		{pool.ReserveRange(netipx.IPRangeFrom(addr("10.0.0.2"), addr("fd00::"))), "mixes IPv4 and IPv6"},
		{pool.ReserveRange(ipRange("10.0.0.99-10.0.0.101")), "range 10.0.0.99-10.0.0.101: 10.0.0.100 is outside the pool"},
		{pool.ReserveRange(ipRange("10.0.0.0-10.0.0.9")), ": 10.0.0.0 is outside the pool"},
		{pool.ReleaseRange(ipRange("10.0.0.200-10.0.1.9")), ": 10.0.0.255 is outside the pool"},
		{pool.ReserveRange(ipRange("10.0.1.0-10.0.1.9")), "10.0.1.0-10.0.1.9 is outside the pool"},
		{pool.ReserveRange(ipRange("10.0.0.1-10.0.0.9")), "10.0.0.1 is already allocated"},
		{pool.ReleaseRange(ipRange("10.0.0.1-10.0.0.9")), "10.0.0.2 is not allocated"},
		{errorOf(ipam.NewPool(nil)), "not nil"},
		{errorOf(ipam.ParsePool([]string{"fd00::1", "10.0.0.1"}, nil)), "one pool for each family"},
		{errorOf(ipam.ParsePool([]string{"::1", "::ffff:10.0.0.1"}, nil)), "one pool for each family"},
	} {
		says(t, test.err, test.want)
	}
	equal(t, "UsedRanges", slices.Collect(pool.UsedRanges()), []netipx.IPRange{only(addr("10.0.0.1"))})
	equal(t, "Free", pool.Free(), big.NewInt(252))
}

func TestPoolWithoutAddressesRefusesEverything(t *testing.T) {
	for _, pool := range []*ipam.Pool{{}, wholePool()} {
		is(t, "Allocate", errorOf(pool.Allocate()), ipam.ErrExhausted)
		is(t, "AllocateRange", errorOf(pool.AllocateRange(2)), ipam.ErrExhausted)
		is(t, "Reserve", pool.Reserve(scattered(1000)...), ipam.ErrOutsidePool)
		is(t, "Release", pool.Release(addr("0.0.0.0")), ipam.ErrOutsidePool)
		is(t, "ReleaseRange", pool.ReleaseRange(ipRange("::-::1")), ipam.ErrOutsidePool)
		equal(t, "IsFree", pool.IsFree(addr("::")), false)
		equal(t, "Size and Free", []*big.Int{pool.Size(), pool.Free()}, []*big.Int{{}, {}})
		equal(t, "FreeRanges", slices.Collect(pool.FreeRanges()), nil)
	}
}

func TestLongReserveIsAllOrNothing(t *testing.T) {
	for subnet, addrs := range map[string][]netip.Addr{
		"10.0.0.0/18":    shuffled(allocate(parsePool("10.0.0.0/18"), 16_000))[:3000],
		"10.0.0.0/8":     shuffled(allocate(parsePool("10.0.0.0/8"), 16_000))[:1000],
		"2001:db8::/114": shuffled(allocate(parsePool("2001:db8::/114"), 16_000))[:3000],
		"2001:db8::/64":  scattered(1000),
	} {
		t.Run(subnet, func(t *testing.T) {
			inUse, excluded, list := addrs[0], addrs[1], addrs[2:]
			pool := must(ipam.ParsePool([]string{subnet}, []string{excluded.String()}))
			is(t, "Reserve", pool.Reserve(inUse), nil)
			before := slices.Collect(pool.FreeRanges())
			for bad, want := range map[netip.Addr]error{
				inUse: ipam.ErrAllocated, list[7]: ipam.ErrAllocated,
				excluded: ipam.ErrOutsidePool, addr("11.0.0.1"): ipam.ErrOutsidePool, addr("2001:db9::1"): ipam.ErrOutsidePool,
			} {
				err := pool.Reserve(slices.Insert(slices.Clone(list), 500, bad)...)
				is(t, "Reserve", err, want)
				says(t, err, bad.String())
				equal(t, "FreeRanges", slices.Collect(pool.FreeRanges()), before)
			}
			is(t, "Reserve", pool.Reserve(list...), nil)
			var held []netipx.IPRange
			for _, a := range list {
				held = append(held, only(a))
			}
			want := without(with(&netipx.IPSet{}, before...), held...).Ranges()
			equal(t, "FreeRanges", slices.Collect(pool.FreeRanges()), want)
			equal(t, "Free", pool.Free(), count(want...))
		})
	}
}

func TestLoopsMayStopEarly(t *testing.T) {
	pool := parsePool("10.0.0.1-10.0.0.5", "10.0.0.9")
	is(t, "Reserve", pool.Reserve(addr("10.0.0.2")), nil)
	equal(t, "FreeRanges", firstOf(pool.FreeRanges()), only(addr("10.0.0.1")))

	prefixes := must(ipam.NewPrefixPool(prefix("10.0.0.0/8")))
	is(t, "Reserve", prefixes.Reserve(prefix("10.2.0.0/16"), prefix("10.1.0.0/24")), nil)
	equal(t, "Used", firstOf(prefixes.Used()), prefix("10.1.0.0/24"))
	equal(t, "Subnets", firstOf(must(ipam.Subnets(prefix("::/0"), 128))), prefix("::/128"))
}

func firstOf[T any](seq func(func(T) bool)) (first T) {
	for first = range seq {
		break
	}
	return first
}

func TestLongReserveOfAdjacentAddressesMatchesARange(t *testing.T) {
	pool, all := wholePool("10.0.0.0/18"), ipRange("10.0.0.0-10.0.63.255")
	addrs := allocate(wholePool("10.0.0.0/18"), 1<<14)
	is(t, "Reserve", pool.Reserve(addrs[4096:8192]...), nil)
	equal(t, "UsedRanges", slices.Collect(pool.UsedRanges()), ipRanges("10.0.16.0-10.0.31.255"))
	is(t, "ReleaseRange", pool.ReleaseRange(ipRange("10.0.16.0-10.0.31.255")), nil)
	equal(t, "AllocateRange", must(pool.AllocateRange(1<<14)), all)
}

func TestRunAfterAFailedSearchSeesLaterAllocations(t *testing.T) {
	pool := wholePool("10.0.0.0/18")
	must(pool.AllocateRange(1 << 14))
	is(t, "ReleaseRange", pool.ReleaseRange(ipRange("10.0.15.150-10.0.15.255")), nil)
	must(pool.Allocate())
	is(t, "AllocateRange", errorOf(pool.AllocateRange(200)), ipam.ErrExhausted)
	equal(t, "Allocate", must(pool.Allocate()), addr("10.0.15.151"))
	is(t, "ReleaseRange", pool.ReleaseRange(ipRange("10.0.16.0-10.0.16.255")), nil)
	equal(t, "AllocateRange", must(pool.AllocateRange(200)), ipRange("10.0.15.152-10.0.16.95"))
}
