package ipam

import (
	"errors"
	"fmt"
	"math/big"
	"net/netip"

	"go4.org/netipx"
)

// space is the addresses that a pool has to give, free or not.
type space struct {
	family family
	spans  spans
	count  uint128 // wraps to zero for ::/0
}

func spaceOf(addrs *netipx.IPSet) (space, error) {
	if addrs == nil {
		return space{}, errors.New("a pool needs a set of addresses, not nil")
	}
	return newSpace(unmapSet(addrs).Ranges())
}

// newSpace takes valid ranges that are sorted and do not overlap.
func newSpace(ranges []netipx.IPRange) (space, error) {
	if len(ranges) == 0 {
		return space{}, nil
	}
	s := space{family: familyOf(ranges[0].From()), spans: make(spans, len(ranges))}
	for i, r := range ranges {
		if familyOf(r.From()) != s.family {
			return space{}, fmt.Errorf("%s is IPv4 and %s is IPv6: use one pool for each family", ranges[0], r)
		}
		s.spans[i], _ = s.family.span(r)
		s.count = s.count.add(s.spans[i].count())
	}
	return s, nil
}

// unmapSet returns addrs as IPv4 if it has nothing but IPv4 and IPv4-mapped
// addresses.
func unmapSet(addrs *netipx.IPSet) *netipx.IPSet {
	ranges := addrs.Ranges()
	if len(ranges) == 0 || !ranges[len(ranges)-1].To().Is4In6() {
		return addrs
	}
	var b netipx.IPSetBuilder
	for _, r := range ranges {
		if r = unmapRange(r); !r.From().Is4() {
			return addrs
		}
		b.AddRange(r)
	}
	addrs, _ = b.IPSet() // fails only for invalid ranges, and a set has none
	return addrs
}

func (s *space) size() *big.Int {
	if len(s.spans) == 0 {
		return new(big.Int)
	}
	return s.count.prev().plusOne()
}

// locate returns addr as a number, and whether it is in the space.
func (s *space) locate(addr netip.Addr) (uint128, bool) {
	n, ok := s.family.number(addr)
	return n, ok && s.spans[s.spans.search(n)].has(n)
}

// locateRange returns r as numbers if it is valid and all of it is in the space.
func (s *space) locateRange(r netipx.IPRange) (span, error) {
	if err := checkRange(r); err != nil {
		return span{}, err
	}
	numbers, ok := s.family.span(r)
	i, found := s.spans.find(numbers)
	switch {
	case ok && found:
		return numbers, nil
	case !ok || !s.spans.overlaps(numbers):
		return span{}, s.outside(r)
	}
	missing := numbers.first
	if s.spans[i].has(missing) {
		missing = s.spans[i].last.next()
	}
	return span{}, fmt.Errorf("range %s: %w", r, s.outside(s.family.addr(missing)))
}

func (s *space) outside(value fmt.Stringer) error {
	return fmt.Errorf("%s is %w (%s)", value, ErrOutsidePool, s.describe())
}

// describe names the space in a few words, for an error.
func (s *space) describe() string {
	if len(s.spans) == 0 {
		return "an empty set"
	}
	hull := s.family.ipRange(s.spans.hull())
	if len(s.spans) > 1 {
		return fmt.Sprintf("%d ranges within %s", len(s.spans), hull)
	}
	return hull.String()
}
