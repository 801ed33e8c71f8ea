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
// A PrefixPool takes no lock and must not be copied. The zero value has no
// parents.
type PrefixPool struct {
	space // one span for each parent

	// Parents of each size have a tree of their own, largest first. A search
	// leaves out those that are too small, and so cannot join two parents.
	tiers []tier

	// held[order] has an index for each prefix of 2^order addresses in use.
	// The free trees alone cannot tell a /23 from two /24s.
	held []*tree
	used uint128 // wraps to zero when all of ::/0 is in use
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
	var lowest piece
	for i := 0; i < len(p.tiers) && p.tiers[i].order >= order; i++ {
		free := &p.tiers[i].free
		if first, ok := free.lowestBlock(order); ok && (lowest.free == nil || first.less(lowest.first)) {
			lowest = piece{first, order, free}
		}
	}
	if lowest.free == nil {
		return netip.Prefix{}, fmt.Errorf("%w: no free /%d in %s", ErrExhausted, bits, p.describe())
	}
	p.take(lowest)
	return p.family.prefix(lowest.first, order), nil
}

// Reserve takes the given prefixes: all of them, or none if it fails. The error
// names the first that overlaps one in use or an earlier argument
// ([ErrAllocated]), is not within one parent ([ErrOutsidePool]) or is invalid.
func (p *PrefixPool) Reserve(prefixes ...netip.Prefix) error {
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
	c, err := p.pieceOf(prefix)
	if err == nil && !p.give(c) {
		return p.clash(c, ErrNotAllocated)
	}
	return err
}

// IsFree reports whether [PrefixPool.Reserve] would accept prefix.
func (p *PrefixPool) IsFree(prefix netip.Prefix) bool {
	c, err := p.pieceOf(prefix)
	return err == nil && c.free.all(block(c.first, c.order), true)
}

// Size returns the number of addresses in all parents.
func (p *PrefixPool) Size() *big.Int { return p.size() }

// Free returns the number of addresses that are in no prefix in use.
func (p *PrefixPool) Free() *big.Int {
	for i := range p.tiers {
		if !p.tiers[i].free.empty() {
			return p.count.sub(p.used).prev().plusOne()
		}
	}
	return new(big.Int)
}

// Used yields the prefixes in use, in order. The loop's body may change the pool.
func (p *PrefixPool) Used() iter.Seq[netip.Prefix] {
	return func(yield func(netip.Prefix) bool) {
		for _, rest := range p.spans {
			free := p.freeOf(rest)
			for n, ok := free.seek(rest, false); ok; n, ok = free.seek(rest, false) {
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

// piece is a prefix within a parent, with the tree that says whether it is free.
type piece struct {
	first uint128
	order uint
	free  *tree
}

func (p *PrefixPool) pieceOf(prefix netip.Prefix) (piece, error) {
	if err := checkPrefix(prefix); err != nil {
		return piece{}, err
	}
	n, ok := p.family.number(prefix.Addr())
	s := block(n, uint(prefix.Addr().BitLen()-prefix.Bits()))
	i, found := p.spans.find(s)
	if !ok || !found {
		return piece{}, p.outside(prefix)
	}
	return piece{s.first, s.order(), p.freeOf(p.spans[i])}, nil
}

func (p *PrefixPool) freeOf(parent span) *tree {
	i := 0
	for p.tiers[i].order != parent.order() {
		i++
	}
	return &p.tiers[i].free
}

// take reports false if any of c is in use.
func (p *PrefixPool) take(c piece) bool {
	if !c.free.move(c.first, c.order, false) {
		return false
	}
	if p.held[c.order] == nil {
		hull := p.spans.hull()
		held := newTree(span{hull.first.shr(c.order), hull.last.shr(c.order)})
		p.held[c.order] = &held
	}
	p.held[c.order].move(c.first.shr(c.order), 0, true)
	p.used = p.used.add(ones(c.order)).next()
	return true
}

// give reports false unless exactly c is in use.
func (p *PrefixPool) give(c piece) bool {
	if held := p.held[c.order]; held == nil || !held.move(c.first.shr(c.order), 0, false) {
		return false
	}
	c.free.move(c.first, c.order, true)
	p.used = p.used.sub(ones(c.order)).prev()
	return true
}

// holder returns the prefix that has n, which must be in use.
func (p *PrefixPool) holder(n uint128) (first uint128, order uint) {
	for ; ; order++ {
		if i := n.shr(order); p.held[order] != nil && p.held[order].all(span{i, i}, true) {
			return n.floor(order), order
		}
	}
}

// clash returns the error for a piece in the wrong state, naming any other
// prefix that is in its way.
func (p *PrefixPool) clash(c piece, state error) error {
	prefix := p.family.prefix(c.first, c.order)
	if n, found := c.free.seek(block(c.first, c.order), false); found {
		if other := p.family.prefix(p.holder(n)); other != prefix {
			return fmt.Errorf("%s is %w: it overlaps %s, which is in use", prefix, state, other)
		}
	}
	return fmt.Errorf("%s is %w", prefix, state)
}
