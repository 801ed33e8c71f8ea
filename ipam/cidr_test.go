package ipam_test

import (
	"errors"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"testing"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

func TestHostsKeepsBackOnlyWhatItMust(t *testing.T) {
	for subnet, want := range map[string]string{
		"10.0.0.0/24":         "10.0.0.1-10.0.0.254",
		"10.0.0.77/24":        "10.0.0.1-10.0.0.254",
		"::ffff:10.0.0.0/120": "10.0.0.1-10.0.0.254",
		"10.0.0.0/30":         "10.0.0.1-10.0.0.2",
		"10.0.0.0/31":         "10.0.0.0-10.0.0.1",
		"10.0.0.7/32":         "10.0.0.7-10.0.0.7",
		"0.0.0.0/0":           "0.0.0.1-255.255.255.254",
		"fd00::/126":          "fd00::1-fd00::3",
		"fd00::/127":          "fd00::-fd00::1",
		"fd00::7/128":         "fd00::7-fd00::7",
	} {
		equal(t, subnet, ipam.Hosts(prefix(subnet)), ipRange(want))
	}
	equal(t, "zero prefix", ipam.Hosts(netip.Prefix{}), netipx.IPRange{})
}

func TestCountsSaturateAndNeverWrap(t *testing.T) {
	for _, test := range []struct {
		n    *big.Int
		want int64
	}{
		{nil, 0},
		{ipam.Size(netipx.IPRange{}), 0},
		{ipam.Size(ipRange("0.0.0.0-255.255.255.255")), 1 << 32},
		{pow2(63), math.MaxInt64},
		{ipam.Size(netipx.RangeOfPrefix(prefix("fd00::/64"))), math.MaxInt64},
		{ipam.Size(netipx.RangeOfPrefix(prefix("::/0"))), math.MaxInt64},
		{new(big.Int).Neg(pow2(64)), math.MinInt64},
	} {
		equal(t, test.n.String(), ipam.Saturate(test.n), test.want)
	}
}

func TestMathAgreesWithBigIntegers(t *testing.T) {
	forEachArena(t, func(t *testing.T, d *dice) {
		for range 50 {
			p := d.prefix()
			r, a := netipx.RangeOfPrefix(p), d.near(p.Addr())
			equal(t, "Size", ipam.Size(r), count(r))
			offset, err := ipam.Offset(r, a)
			equal(t, "Offset succeeds", err == nil, p.Contains(a))
			if err != nil {
				continue
			}
			equal(t, "Offset", offset, new(big.Int).Sub(number(a), number(r.From())))
			equal(t, "Nth", must(ipam.Nth(r, offset)), a)
			bits := max(p.Bits(), d.bits())
			n := offset.Rsh(offset, uint(a.BitLen()-bits))
			equal(t, "NthSubnet", must(ipam.NthSubnet(p, bits, n)), netip.PrefixFrom(a, bits).Masked())
		}
	})
}

func TestSubnetsEndWithTheParent(t *testing.T) {
	for parent, want := range map[string]string{
		"10.0.0.9/24":        "10.0.0.0/26 10.0.0.64/26 10.0.0.128/26 10.0.0.192/26",
		"255.255.255.254/31": "255.255.255.254/32 255.255.255.255/32",
		"::/0":               "::/1 8000::/1",
		"fd00::/8":           "fd00::/8",
	} {
		seq := must(ipam.Subnets(prefix(parent), prefixes(want)[0].Bits()))
		equal(t, parent, slices.Collect(seq), prefixes(want))
		equal(t, parent+" again", slices.Collect(seq), prefixes(want))
	}
}

func TestMathNamesTheCause(t *testing.T) {
	r, p := ipRange("10.0.0.1-10.0.0.4"), prefix("10.0.0.0/24")
	for _, test := range []struct {
		err  error
		want string
	}{
		{errorOf(ipam.Nth(r, big.NewInt(4))), "index 4 is not from 0 to 3"},
		{errorOf(ipam.Nth(r, big.NewInt(-1))), "index -1"},
		{errorOf(ipam.Nth(r, pow2(200))), "not from 0 to 3"},
		{errorOf(ipam.Nth(r, nil)), "index <nil>"},
		{errorOf(ipam.Nth(netipx.IPRange{}, new(big.Int))), "both ends"},
		{errorOf(ipam.Offset(r, addr("::a00:1"))), "::a00:1 is not in 10.0.0.1-10.0.0.4"},
		{errorOf(ipam.Offset(r, netip.Addr{})), "zero netip.Addr"},
		{errorOf(ipam.Subnets(p, 23)), "from 24 to 32"},
		{errorOf(ipam.Subnets(p, 33)), "from 24 to 32"},
		{errorOf(ipam.NthSubnet(netip.Prefix{}, 0, new(big.Int))), "zero netip.Prefix"},
		{errorOf(ipam.NthSubnet(p, 26, big.NewInt(4))), "index 4 is not from 0 to 3"},
		{ipam.CheckDisjoint(r, netipx.IPRangeFrom(r.To(), r.From())), "entry 2: range is reversed"},
		{ipam.CheckDisjoint(r, ipRange("::ffff:10.0.0.4-::ffff:10.0.0.9")), "10.0.0.1-10.0.0.4 overlaps"},
		{ipam.CheckDisjoint(prefixes("10.0.1.0/24 ::/0 10.1.0.0/16 10.0.0.0/16")...), "10.0.1.0/24 overlaps 10.0.0.0/16"},
	} {
		says(t, test.err, test.want)
	}
}

func TestCheckDisjointAgreesWithComparingAllPairs(t *testing.T) {
	forEachArena(t, func(t *testing.T, d *dice) {
		var list []netipx.IPRange
		for range 40 {
			r := d.ipRange()
			with := slices.Insert(slices.Clone(list), d.IntN(len(list)+1), r)
			err := ipam.CheckDisjoint(with...)
			overlap, found := errors.AsType[*ipam.OverlapError](err)
			equal(t, "overlap found", found, slices.ContainsFunc(list, r.Overlaps))
			if !found {
				is(t, "CheckDisjoint", err, nil)
				list = with
			} else if overlap.I >= overlap.J || !with[overlap.I].Overlaps(with[overlap.J]) {
				t.Fatalf("%+v is no overlap in %v", *overlap, with)
			}
		}
	})
}
