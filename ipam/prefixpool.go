package ipam

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"net/netip"
	"slices"

	"go4.org/netipx"
)

// PrefixPool carves prefixes of any length out of parents of one family, lowest
// first. A prefix lies within one parent, even where two parents are adjacent.
//
// A PrefixPool takes no lock: Allocate, Reserve and Release must not run beside
// any other call. It must not be copied. The zero value has no parents.
type PrefixPool struct {
	space // one span for each parent

	// Parents of each size have a tree of their own, largest first. A search
	// leaves out those that are too small, and so cannot join two parents.
	tiers []tier

	// held[order] has an index for each prefix of 2^order addresses in use.
	// The free trees alone cannot tell a /23 from two /24s.
	held []*tree
	used uint128 // wraps to zero when all of ::/0 is in use

	streak    streak
	lastOrder uint // of the latest allocation
}

type tier struct {
	order uint // each parent has 2^order addresses
	free  tree
}

// NewPrefixPool returns a pool in which all of the parents are free. They may
// come in any order; two that overlap give an [*OverlapError]. Without parents
// the pool is exhausted.
func NewPrefixPool(parents ...netip.Prefix) (*PrefixPool, error) {
	if err := CheckDisjoint(parents...); err != nil {
		return nil, fmt.Errorf("parents: %w", err)
	}
	ranges := make([]netipx.IPRange, len(parents))
	for i, parent := range parents {
		ranges[i] = netipx.RangeOfPrefix(network(parent))
	}
	slices.SortFunc(ranges, func(a, b netipx.IPRange) int { return a.From().Compare(b.From()) })
	s, err := newSpace(ranges)
	if err != nil {
		return nil, fmt.Errorf("parents: %w", err)
	}
	byOrder := make([]spans, s.family+1)
	for _, parent := range s.spans {
		byOrder[parent.order()] = append(byOrder[parent.order()], parent)
	}
	p := &PrefixPool{space: s, held: make([]*tree, s.family+1)}
	for order, group := range slices.Backward(byOrder) {
		if len(group) > 0 {
			p.tiers = append(p.tiers, tier{uint(order), treeOf(group)})
		}
	}
	return p, nil
}

// Allocate takes the lowest free prefix of the given length. It fails with
// [ErrExhausted] if there is none, also when no parent is that large.
func (p *PrefixPool) Allocate(bits int) (netip.Prefix, error) {
	longest := int(cmp.Or(p.family, ipv6))
	if bits < 0 || bits > longest {
		return netip.Prefix{}, fmt.Errorf("cannot allocate a /%d: the length must be from 0 to %d", bits, longest)
	}
	order := uint(longest - bits)
	if first, ok := p.streak.extend(order); ok {
		return p.family.prefix(first, order), nil
	}
	p.endStreak()
	var lowest piece
	for i := 0; i < len(p.tiers) && p.tiers[i].order >= order; i++ {
		free := &p.tiers[i].free
		if first, ok := free.root.lowestBlock(order); ok && (lowest.free == nil || first.less(lowest.first)) {
			lowest = piece{first, order, free}
		}
	}
	if lowest.free == nil {
		return netip.Prefix{}, p.exhausted(bits, order)
	}
	if order == p.lastOrder {
		p.startStreak(lowest)
	} else {
		p.take(lowest)
	}
	p.lastOrder = order
	return p.family.prefix(lowest.first, order), nil
}

// exhausted returns the error for Allocate, and says so if no release can help.
func (p *PrefixPool) exhausted(bits int, order uint) error {
	err := fmt.Errorf("%w: no free /%d in %s", ErrExhausted, bits, p.describe())
	if len(p.tiers) > 0 && p.tiers[0].order < order {
		return fmt.Errorf("%w: the largest parent is a /%d", err, uint(p.family)-p.tiers[0].order)
	}
	return err
}

// Reserve takes the given prefixes: all of them, or none if it fails. The error
// names the first that overlaps one in use or an earlier argument
// ([ErrAllocated]), is not within one parent ([ErrOutsidePool]) or is invalid.
func (p *PrefixPool) Reserve(prefixes ...netip.Prefix) error {
	p.endStreak()
	for i, prefix := range prefixes {
		c, err := p.pieceOf(prefix)
		if err == nil && !p.take(c) {
			err = p.clash(c, ErrAllocated)
		}
		if err != nil {
			for _, taken := range prefixes[:i] {
				c, _ := p.pieceOf(taken)
				p.give(c)
			}
			return err
		}
	}
	return nil
}

// Release frees a prefix, which merges with its free neighbours. It must be
// exactly one that was taken: a part of one, or a prefix around several, gives
// [ErrNotAllocated]. One that is not within a parent gives [ErrOutsidePool].
func (p *PrefixPool) Release(prefix netip.Prefix) error {
	p.endStreak()
	c, err := p.pieceOf(prefix)
	if err == nil && !p.give(c) {
		return p.clash(c, ErrNotAllocated)
	}
	return err
}

// IsFree reports whether [PrefixPool.Reserve] would accept prefix.
func (p *PrefixPool) IsFree(prefix netip.Prefix) bool {
	c, err := p.pieceOf(prefix)
	s := block(c.first, c.order)
	return err == nil && c.free.all(s, true) && !p.streak.overlaps(s)
}

// Size returns the number of addresses in all parents.
func (p *PrefixPool) Size() *big.Int { return p.size() }

// Free returns the number of addresses that are in no prefix in use.
func (p *PrefixPool) Free() *big.Int {
	if !slices.ContainsFunc(p.tiers, func(t tier) bool { return !t.free.empty() }) {
		return new(big.Int)
	}
	free := p.count.sub(p.used).prev().plusOne()
	if p.streak.free != nil {
		free.Sub(free, p.streak.taken().size())
	}
	return free
}

// Used yields the prefixes in use, in order. The loop's body may change the pool.
func (p *PrefixPool) Used() iter.Seq[netip.Prefix] {
	return func(yield func(netip.Prefix) bool) {
		for _, rest := range p.spans {
			free := p.freeOf(rest)
			for n, ok := p.lowestUsed(free, rest); ok; n, ok = p.lowestUsed(free, rest) {
				first, order := p.holder(n)
				if !yield(p.family.prefix(first, order)) {
					return
				}
				if first.ceil(order) == rest.last {
					break
				}
				rest.first = first.ceil(order).next()
			}
		}
	}
}
