package egress

import (
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// inheritNamespaces finds, at the start, what an earlier process has granted.
func (p *Planner) inheritNamespaces() {
	for _, n := range p.namespaces {
		ours := among(p.book.addrs(named, n.name))
		if pool := p.pools[n.pool]; n.marked || slices.ContainsFunc(n.public, ours) ||
			pool != nil && slices.ContainsFunc(n.public, within(pool.prefixes()...)) {
			n.served = true
			p.tie(routed, n.name, n.public)
		}
	}
}

// inheritHostSubnets finds our entries, at the start, in HostSubnets without
// the mark. egressip-ipam-operator kept nothing else on the nodes of its pools,
// so there even an address that no namespace has any more was its own.
func (p *Planner) inheritHostSubnets() {
	for _, n := range p.nodes {
		if n.subnet == nil || metav1.HasAnnotation(n.subnet.ObjectMeta, OwnedAnnotation) {
			continue
		}
		n.inherited = slices.ContainsFunc(n.groups, func(g *group) bool { return len(g.pool.object.Status.Conditions) > 0 })
		for _, addr := range p.book.addrs(carried, n.name) {
			if len(p.book.names(addr, routed)) > 0 || p.leftBehind(n, addr) {
				put(n.ours, addr.String(), len(n.subnet.EgressCIDRs) == 0)
			}
		}
	}
}

func (p *Planner) leftBehind(n *node, addr netip.Addr) bool {
	if len(p.book.names(addr, published)) > 0 {
		return false
	}
	for _, pool := range p.pools {
		if n.object != nil && pool.selector.Matches(labels.Set(n.object.Labels)) && within(pool.former...)(addr) {
			return true
		}
	}
	return n.inherited && slices.ContainsFunc(n.groups, func(g *group) bool { return g.choices.Contains(addr) })
}

// needsMark reports whether a later start could take an entry set by hand for
// one that was left behind.
func (p *Planner) needsMark(n *node) bool {
	if len(n.serving()) == 0 || metav1.HasAnnotation(n.subnet.ObjectMeta, OwnedAnnotation) || len(n.subnet.EgressCIDRs) > 0 {
		return false
	}
	return !n.inherited || slices.ContainsFunc(p.book.addrs(carried, n.name), func(addr netip.Addr) bool {
		return !n.ours[addr.String()] && p.leftBehind(n, addr)
	})
}
