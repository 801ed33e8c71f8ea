package ipam

import (
	"fmt"
	"net/netip"
	"slices"
)

// poolGroup keeps pools that may overlap in step: what is in use is in use in
// all of them, also in those that come later. The zero value is empty.
type poolGroup struct {
	byName     map[string]*Pool
	ipv4, ipv6 familyGroup
}

// familyGroup is the part of a poolGroup that is of one family.
type familyGroup struct {
	used tree

	// Each pool is filed under the smallest aligned block around it. Finding the
	// pools of an address then takes a look-up for each size of block, and a test
	// of each pool whose block has the address.
	byBlock map[span][]*Pool
	orders  []uint // of the blocks ever filed
}

// mappedBlock is ::ffff:0:0/96. An address there counts as IPv4, so a group
// never hands it out as IPv6.
var mappedBlock = block(from64(0xffff<<32), uint(ipv4))

func (g *poolGroup) of(f family) *familyGroup {
	group := &g.ipv6
	if f == ipv4 {
		group = &g.ipv4
	}
	if group.byBlock == nil {
		group.byBlock = map[span][]*Pool{}
		group.used = newTree(block(uint128{}, uint(f)))
		if f == ipv6 {
			group.used.moveSpan(mappedBlock, true)
		}
	}
	return group
}

func (g *poolGroup) get(name string) (*Pool, error) {
	if p := g.byName[name]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("%w %q", ErrUnknownPool, name)
}

func (g *poolGroup) set(name string, s space) {
	if old := g.byName[name]; old != nil && old.family == s.family && slices.Equal(old.spans, s.spans) {
		return
	}
	g.remove(name)
	if g.byName == nil {
		g.byName = map[string]*Pool{}
	}
	p := newPool(s)
	g.byName[name] = p
	if len(s.spans) == 0 {
		return
	}
	group := g.of(s.family)
	for _, within := range s.spans {
		for used := range group.used.stretches(within, true) {
			p.take(used)
		}
	}
	home := s.spans.hull().enclosingBlock()
	group.byBlock[home] = append(group.byBlock[home], p)
	if !slices.Contains(group.orders, home.order()) {
		group.orders = append(group.orders, home.order())
	}
}

func (g *poolGroup) remove(name string) {
	p := g.byName[name]
	delete(g.byName, name)
	if p == nil || len(p.spans) == 0 {
		return
	}
	byBlock, home := g.of(p.family).byBlock, p.spans.hull().enclosingBlock()
	byBlock[home] = slices.DeleteFunc(byBlock[home], func(other *Pool) bool { return other == p })
	if len(byBlock[home]) == 0 {
		delete(byBlock, home)
	}
}

// mark records that addr has become free, or in use, and tells each pool that
// has it and does not know yet.
func (g *poolGroup) mark(addr netip.Addr, free bool) {
	f := familyOf(addr)
	group := g.of(f)
	n, _ := f.number(addr)
	group.used.moveOne(n, !free)
	for _, order := range group.orders {
		for _, p := range group.byBlock[block(n, order)] {
			if p.Contains(addr) {
				p.mark(n, free)
			}
		}
	}
}
