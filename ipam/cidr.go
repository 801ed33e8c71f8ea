package ipam

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/big"
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// Hosts returns the addresses of subnet that a host can use. It keeps back an
// IPv4 subnet's network and broadcast address and an IPv6 subnet's first
// address, except in a /31, /32, /127 or /128, which have none to spare.
// An invalid or ambiguous subnet gives the zero range.
func Hosts(subnet netip.Prefix) netipx.IPRange {
	if checkPrefix(subnet) != nil {
		return netipx.IPRange{}
	}
	subnet = network(subnet)
	all := netipx.RangeOfPrefix(subnet)
	switch {
	case subnet.Addr().BitLen()-subnet.Bits() <= 1:
		return all
	case subnet.Addr().Is4():
		return netipx.IPRangeFrom(all.From().Next(), all.To().Prev())
	}
	return netipx.IPRangeFrom(all.From().Next(), all.To())
}

// spanOf returns a valid range as numbers.
func spanOf(r netipx.IPRange) (family, span) {
	r = unmapRange(r)
	f := familyOf(r.From())
	s, _ := f.span(r)
	return f, s
}

// Size returns the exact number of addresses in r, which is zero if r is
// invalid. For a prefix, pass [netipx.RangeOfPrefix] or [Hosts] of it.
func Size(r netipx.IPRange) *big.Int {
	if !r.IsValid() {
		return new(big.Int)
	}
	_, s := spanOf(r)
	return s.size()
}

// Saturate returns a count for a fixed-width field, such as a status or a
// metric: n if it fits, else the nearest int64. A nil n counts as zero.
func Saturate(n *big.Int) int64 {
	switch {
	case n == nil:
		return 0
	case n.IsInt64():
		return n.Int64()
	case n.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

// Nth returns the address at offset n of r, counting from zero.
func Nth(r netipx.IPRange, n *big.Int) (netip.Addr, error) {
	if err := checkRange(r); err != nil {
		return netip.Addr{}, err
	}
	f, s := spanOf(r)
	offset, err := index(n, s.last.sub(s.first))
	if err != nil {
		return netip.Addr{}, fmt.Errorf("address of %s: %w", r, err)
	}
	return f.addr(s.first.add(offset)), nil
}

// index converts n, which must be from zero to last.
func index(n *big.Int, last uint128) (uint128, error) {
	if n == nil || n.Sign() < 0 || n.Cmp(last.big()) > 0 {
		return uint128{}, fmt.Errorf("index %v is not from 0 to %v", n, last.big())
	}
	return fromBig(n), nil
}

// Offset is the inverse of [Nth]. An address that is not in r is an error.
func Offset(r netipx.IPRange, addr netip.Addr) (*big.Int, error) {
	if err := cmp.Or(checkRange(r), checkAddr(addr)); err != nil {
		return nil, err
	}
	f, s := spanOf(r)
	n, ok := f.number(addr)
	if !ok || !s.has(n) {
		return nil, fmt.Errorf("address %s is not in %s", addr, r)
	}
	return n.sub(s.first).big(), nil
}

// split is a prefix divided into subnets of 2^order addresses.
type split struct {
	family family
	first  uint128
	order  uint
	last   uint128 // the highest index of a subnet
}

func newSplit(parent netip.Prefix, bits int) (split, error) {
	if err := checkPrefix(parent); err != nil {
		return split{}, err
	}
	parent = network(parent)
	f, s := spanOf(netipx.RangeOfPrefix(parent))
	if bits < parent.Bits() || bits > int(f) {
		return split{}, fmt.Errorf("cannot split %s into /%d: the length must be from %d to %d", parent, bits, parent.Bits(), f)
	}
	return split{f, s.first, uint(int(f) - bits), ones(uint(bits - parent.Bits()))}, nil
}

func (s split) subnet(i uint128) netip.Prefix {
	return s.family.prefix(s.first.or(i.shl(s.order)), s.order)
}

// Subnets returns parent's subnets of the given length, in order. Each is made
// when the loop asks for it, so there may be any number of them.
func Subnets(parent netip.Prefix, bits int) (iter.Seq[netip.Prefix], error) {
	s, err := newSplit(parent, bits)
	if err != nil {
		return nil, err
	}
	return func(yield func(netip.Prefix) bool) {
		var i uint128
		for yield(s.subnet(i)) && i != s.last {
			i = i.next()
		}
	}, nil
}

// NthSubnet returns the n-th of [Subnets], counting from zero, at once.
func NthSubnet(parent netip.Prefix, bits int, n *big.Int) (netip.Prefix, error) {
	s, err := newSplit(parent, bits)
	if err != nil {
		return netip.Prefix{}, err
	}
	i, err := index(n, s.last)
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("/%d of %s: %w", bits, parent, err)
	}
	return s.subnet(i), nil
}

// OverlapError names two elements of a list that share addresses.
type OverlapError struct {
	I, J int    // their indexes, the lower first
	A, B string // the elements at I and J
}

// Error names both elements.
func (e *OverlapError) Error() string { return e.A + " overlaps " + e.B }

// CheckDisjoint returns an [*OverlapError] if two of the prefixes or ranges share
// an address, and another error if one is invalid. Of several overlaps it names
// the one at the lowest address. The list may mix IPv4 and IPv6.
func CheckDisjoint[T netip.Prefix | netipx.IPRange](list ...T) error {
	ranges, order := make([]netipx.IPRange, len(list)), make([]int, len(list))
	for i, element := range list {
		var err error
		switch v := any(element).(type) {
		case netip.Prefix:
			ranges[i], err = netipx.RangeOfPrefix(network(v)), checkPrefix(v)
		case netipx.IPRange:
			ranges[i], err = unmapRange(v), checkRange(v)
		}
		if err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(ranges[i].From().Compare(ranges[j].From()), i-j) })
	for k := 1; k < len(order); k++ {
		if i, j := min(order[k-1], order[k]), max(order[k-1], order[k]); ranges[i].Overlaps(ranges[j]) {
			return &OverlapError{I: i, J: j, A: fmt.Sprint(list[i]), B: fmt.Sprint(list[j])}
		}
	}
	return nil
}
