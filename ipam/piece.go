package ipam

import (
	"fmt"
	"net/netip"
)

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
