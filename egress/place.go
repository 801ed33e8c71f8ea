package egress

import (
	"maps"
	"net/netip"
	"slices"
)

// A placement is where a routed address belongs.
type placement struct {
	owner *namespace
	// group is nil for a frozen address.
	group *group
	// node is nil unless we place the address, and have found it one.
	node *node
}

// explicit reports whether it is we who choose the node.
func (p *Planner) explicit(pl *placement) bool {
	return p.sdn() && pl != nil && pl.group != nil && !pl.group.pool.automatic
}

func (p *Planner) unsettleNode(n *node) {
	maps.Copy(p.unsettled, n.adding)
	for _, addr := range p.book.addrs(carried, n.name) {
		p.unsettled[addr] = true
	}
}

// place finds nodes for the unsettled addresses. Those that can stay go first,
// so that the others see them.
func (p *Planner) place() {
	homeless := set[netip.Addr]{}
	for _, addr := range drain(&p.unsettled, netip.Addr.Compare) {
		if !p.keep(addr) {
			homeless[addr] = true
			p.move(addr, p.placements[addr], nil)
		}
	}
	if p.roomier {
		maps.Copy(homeless, p.unplaced)
	}
	for _, addr := range drain(&homeless, netip.Addr.Compare) {
		pl := p.placements[addr]
		p.move(addr, pl, p.leastLoaded(addr, pl))
	}
	p.roomier = false
}

// keep brings an address's placement up to date, and returns false if it needs
// another node.
func (p *Planner) keep(addr netip.Addr) bool {
	old, pl := p.placements[addr], p.route(addr)
	if old == nil || pl == nil || old.group != pl.group || len(p.book.names(addr, carried)) > 1 {
		p.carriersDue(addr)
	}
	frozen := pl != nil && pl.group == nil
	p.allNodesDue = p.allNodesDue || p.frozen[addr] && !frozen // a label or CIDR may have stayed for it
	put(p.frozen, addr, frozen)
	if delete(p.placements, addr); pl != nil {
		p.placements[addr] = pl
	}
	if !p.explicit(pl) {
		if delete(p.unplaced, addr); old != nil && old.node != nil {
			delete(old.node.adding, addr)
			p.carriersDue(addr)
			p.roomier = true
		}
		return true
	}
	if old != nil {
		pl.node = old.node
	}
	for _, n := range p.homes(addr, pl.node) {
		if slices.Contains(pl.group.usable, n) && !slices.Contains(p.avoided(addr, pl, netip.Addr.Less), n) {
			p.move(addr, pl, n)
			return true
		}
	}
	return false
}

// homes returns the nodes where an address may stay, best first: those that
// carry it, which makes their entries ours, and the one that was to.
func (p *Planner) homes(addr netip.Addr, planned *node) (homes []*node) {
	for _, name := range slices.Sorted(slices.Values(p.book.names(addr, carried))) {
		n := p.nodes[name]
		if n.ours[addr.String()] = true; n == planned {
			homes = slices.Insert(homes, 0, n)
		} else {
			homes = append(homes, n)
		}
	}
	// Unless a write in doubt has it, it need not wait for a node that fails.
	failing := planned != nil && planned.err != nil && !p.book.has(addr, tie{carrying, planned.name})
	if planned != nil && !failing && (planned.adding[addr] || p.hasRoom(planned)) {
		homes = append(homes, planned)
	}
	return homes
}

func (p *Planner) carriersDue(addr netip.Addr) {
	for _, name := range p.book.names(addr, carried, carrying) {
		p.due[Task{NodeTask, name}] = true
	}
}

// route returns a placement without a node, or nil for an address that is not
// routed. Of two namespaces in conflict, the first that has a group counts.
func (p *Planner) route(addr netip.Addr) (pl *placement) {
	for _, name := range p.book.names(addr, routed) {
		n := p.namespaces[name]
		pl = &placement{owner: n}
		if i := slices.Index(n.addrs, addr); i >= 0 && n.groups[i] != nil {
			pl.group = n.groups[i]
			break
		}
	}
	return pl
}

func (p *Planner) move(addr netip.Addr, pl *placement, to *node) {
	if pl.node != nil {
		delete(pl.node.adding, addr)
	}
	if pl.node != to || p.unplaced[addr] != (to == nil) {
		p.carriersDue(addr)
		p.unreviewed[pl.owner] = true
		p.roomier = p.roomier || pl.node != nil
	}
	pl.node = to
	put(p.unplaced, addr, to == nil)
	if to != nil && !p.book.has(addr, tie{carried, to.name}) {
		if to.adding[addr] = true; !p.book.has(addr, tie{carrying, to.name}) {
			p.due[Task{NodeTask, to.name}] = true
		}
	}
}

func (p *Planner) load(n *node) int64 {
	return int64(len(p.book.addrs(carried, n.name)) + len(n.adding))
}

func (p *Planner) hasRoom(n *node) bool { return p.load(n) < min(n.capacity, MaxPerNode) }

// avoided returns the nodes of the owner's other addresses that have the right
// of way. OpenShiftSDN turns off two addresses of a namespace that share a
// node, so they share one only where the pool has no other.
func (p *Planner) avoided(addr netip.Addr, pl *placement, goesFirst func(other, addr netip.Addr) bool) (nodes []*node) {
	for _, other := range pl.owner.addrs {
		if sibling := p.placements[other]; sibling != nil && len(pl.group.nodes) > 1 && goesFirst(other, addr) {
			nodes = append(nodes, sibling.node)
		}
	}
	return nodes
}

func (p *Planner) better(a, b *node) bool {
	if (a.err == nil) != (b.err == nil) {
		return a.err == nil
	}
	return p.load(a) < p.load(b)
}

// leastLoaded returns nil if no node can take the address.
func (p *Planner) leastLoaded(addr netip.Addr, pl *placement) (best *node) {
	avoided := p.avoided(addr, pl, func(other, addr netip.Addr) bool { return other != addr })
	for _, n := range pl.group.usable {
		if p.hasRoom(n) && !slices.Contains(avoided, n) && (best == nil || p.better(n, best)) {
			best = n
		}
	}
	return best
}
