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
		if ok && p.spans.overlaps(s) {
			return piece{}, fmt.Errorf("%w: it does not fit in one parent", p.outside(prefix))
		}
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

func (p *PrefixPool) heldOf(order uint) *tree {
	if p.held[order] == nil {
		hull := p.spans.hull()
		held := newTree(span{hull.first.shr(order), hull.last.shr(order)})
		p.held[order] = &held
	}
	return p.held[order]
}

// take reports false if any of c is in use.
func (p *PrefixPool) take(c piece) bool {
	if !c.free.move(c.first, c.order, false) {
		return false
	}
	p.heldOf(c.order).moveOne(c.first.shr(c.order), true)
	p.used = p.used.add(ones(c.order)).next()
	return true
}

// give reports false unless exactly c is in use.
func (p *PrefixPool) give(c piece) bool {
	if held := p.held[c.order]; held == nil || !held.moveOne(c.first.shr(c.order), false) {
		return false
	}
	c.free.move(c.first, c.order, true)
	p.used = p.used.sub(ones(c.order)).prev()
	return true
}

// lowestUsed returns the lowest address of s that is in use.
func (p *PrefixPool) lowestUsed(free *tree, s span) (uint128, bool) {
	n, found := free.seek(s, false)
	if !p.streak.overlaps(s) || found && n.less(p.streak.first) {
		return n, found
	}
	if s.first.less(p.streak.first) {
		return p.streak.first, true
	}
	return s.first, true
}

// holder returns the prefix that has n, which must be in use.
func (p *PrefixPool) holder(n uint128) (first uint128, order uint) {
	if p.streak.overlaps(span{n, n}) {
		return n.floor(p.streak.order), p.streak.order
	}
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
