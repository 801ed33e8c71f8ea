package ipam_test

import (
	"encoding/binary"
	"errors"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

var (
	addr    = netip.MustParseAddr
	prefix  = netip.MustParsePrefix
	ipRange = netipx.MustParseIPRange
)

// must is for set-up that cannot fail unless the package is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

var options = cmp.Options{
	cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}, netipx.IPRange{}),
	cmpopts.EquateEmpty(),
	cmp.Comparer(func(a, b *big.Int) bool { return a.Cmp(b) == 0 }),
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !cmp.Equal(want, got, options) {
		t.Fatalf("%s: got %v, want %v\n%s", what, got, want, cmp.Diff(want, got, options))
	}
}

func is(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got error %v, want %v", what, got, want)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}

func pow2(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }

func wholePool(entries ...string) *ipam.Pool {
	return must(ipam.NewPool(must(ipam.ParseSet(entries...))))
}

func parsePool(include ...string) *ipam.Pool { return must(ipam.ParsePool(include, nil)) }

func allocate(pool *ipam.Pool, n int) []netip.Addr {
	addrs := make([]netip.Addr, n)
	for i := range addrs {
		addrs[i] = must(pool.Allocate())
	}
	return addrs
}

func shuffled[T any](list []T) []T {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// inSlash64 returns n addresses of 2001:db8::/64.
func inSlash64(n int, host func(i uint64) uint64) []netip.Addr {
	addrs, b := make([]netip.Addr, n), addr("2001:db8::").As16()
	for i := range addrs {
		binary.BigEndian.PutUint64(b[8:], host(uint64(i)))
		addrs[i] = netip.AddrFrom16(b)
	}
	return addrs
}

func scattered(n int) []netip.Addr {
	random := rand.New(rand.NewPCG(1, 2))
	return inSlash64(n, func(uint64) uint64 { return random.Uint64() })
}

func prefixes(list string) (all []netip.Prefix) {
	for text := range strings.FieldsSeq(list) {
		all = append(all, prefix(text))
	}
	return all
}

func ipRanges(list string) (all []netipx.IPRange) {
	for text := range strings.FieldsSeq(list) {
		all = append(all, ipRange(text))
	}
	return all
}

// edited returns set after one call on a builder.
func edited(set *netipx.IPSet, edit func(*netipx.IPSetBuilder, netipx.IPRange), ranges ...netipx.IPRange) *netipx.IPSet {
	var b netipx.IPSetBuilder
	b.AddSet(set)
	for _, r := range ranges {
		edit(&b, r)
	}
	return must(b.IPSet())
}

func with(set *netipx.IPSet, ranges ...netipx.IPRange) *netipx.IPSet {
	return edited(set, (*netipx.IPSetBuilder).AddRange, ranges...)
}

func without(set *netipx.IPSet, ranges ...netipx.IPRange) *netipx.IPSet {
	return edited(set, (*netipx.IPSetBuilder).RemoveRange, ranges...)
}

func only(a netip.Addr) netipx.IPRange { return netipx.IPRangeFrom(a, a) }

func number(a netip.Addr) *big.Int { return new(big.Int).SetBytes(a.AsSlice()) }

// count does not use the package's own arithmetic.
func count(ranges ...netipx.IPRange) *big.Int {
	n := big.NewInt(int64(len(ranges)))
	for _, r := range ranges {
		n.Add(n, number(r.To())).Sub(n, number(r.From()))
	}
	return n
}
