// Package invariant says what must hold in each domain: no duplicate and no
// leak. The crash tests and the soak both check it.
//
// A [Rule] holds at every moment. The functions that are named for a domain
// compare the cluster with its backend, and hold once the controllers rest.
package invariant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// A Holding says who has something: an address, a prefix, a range as from-to,
// or any other thing by its name.
type Holding struct{ Owner, Value string }

// span is not valid for a thing that is no address.
func (h Holding) span() netipx.IPRange {
	if addr, err := netip.ParseAddr(h.Value); err == nil {
		return netipx.IPRangeFrom(addr, addr)
	}
	if prefix, err := netip.ParsePrefix(h.Value); err == nil {
		return netipx.RangeOfPrefix(prefix)
	}
	span, _ := netipx.ParseIPRange(h.Value)
	return span
}

// Disjoint fails if two holdings have the same value, or share an address.
func Disjoint(all []Holding) (err error) {
	spans := make([]netipx.IPRange, len(all))
	for i, h := range all {
		spans[i] = h.span()
		for j, other := range all[:i] {
			if h.Value == other.Value || spans[i].Overlaps(spans[j]) {
				err = errors.Join(err, fmt.Errorf("duplicate: %s has %s while %s has %s", other.Owner, other.Value, h.Owner, h.Value))
			}
		}
	}
	return err
}

// Match fails unless a place has each holding as often as it is wanted, and no
// other.
func Match(place string, want, got []Holding) (err error) {
	surplus := map[Holding]int{}
	for _, h := range got {
		surplus[h]++
	}
	for _, h := range want {
		surplus[h]--
	}
	byOwner := func(a, b Holding) int { return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Value, b.Value)) }
	for _, h := range slices.SortedFunc(maps.Keys(surplus), byOwner) {
		switch n := surplus[h]; {
		case n < 0:
			err = errors.Join(err, fmt.Errorf("missing: %s lacks %s for %s", place, h.Value, h.Owner))
		case n > 0 && slices.Contains(want, h):
			err = errors.Join(err, fmt.Errorf("duplicate: %s has %s for %s more than once", place, h.Value, h.Owner))
		case n > 0:
			err = errors.Join(err, fmt.Errorf("leak: %s has %s for %s", place, h.Value, h.Owner))
		}
	}
	return err
}

// holdings gives an owner each of the values that is not empty.
func holdings[S ~string](owner string, values ...S) (all []Holding) {
	for _, value := range values {
		if value != "" {
			all = append(all, Holding{owner, string(value)})
		}
	}
	return all
}
