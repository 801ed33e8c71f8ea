package egress

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// inherit finds, at the start, what earlier processes have granted. Ours left
// marks. egressip-ipam-operator left none, so within a pool that it has served
// its entries are known by where they are.
func (p *Planner) inherit() {
	var theirs []*pool
	for _, pool := range p.pools {
		status := pool.object.Status
		served := len(status.Conditions) > 0 || slices.Contains(pool.object.Finalizers, Finalizer)
		if pool.takenOver = pool.takenOver || served && meta.FindStatusCondition(status.Conditions, "Ready") == nil; pool.takenOver {
			theirs = append(theirs, pool)
		}
		for _, problem := range status.Problems {
			if n := p.namespaces[problem.Namespace]; n != nil {
				n.junior = problem.Reason == ReasonPinRefused
			}
		}
	}
	for _, n := range p.namespaces {
		if n.marked || p.publishedByPeer(n, theirs) {
			n.served = true
			p.tie(routed, n.name, n.public)
		}
	}
	for _, n := range p.nodes {
		if n.subnet != nil && !metav1.HasAnnotation(n.subnet.ObjectMeta, OwnedAnnotation) {
			p.inheritHostSubnet(n, theirs)
		}
	}
}

func (p *Planner) publishedByPeer(n *namespace, theirs []*pool) bool {
	recorded := filter(n.public, among(p.book.addrs(named, n.name)))
	switch pool := p.pools[n.pool]; {
	case pool != nil && pool.takenOver:
		return len(recorded) > 0 || slices.ContainsFunc(n.public, pool.has)
	case pool == nil && n.pool != "":
		return len(recorded) > 0
	}
	// It has opted out, or gone to another pool.
	return slices.ContainsFunc(theirs, func(pool *pool) bool { return slices.ContainsFunc(recorded, pool.has) })
}

// has reports whether an address is in one of the pool's CIDRs, present or former.
func (p *pool) has(addr netip.Addr) bool {
	return within(p.prefixes()...)(addr) || within(p.former...)(addr)
}

func (p *Planner) inheritHostSubnet(n *node, theirs []*pool) {
	for _, pool := range theirs {
		n.inherited = n.inherited || slices.ContainsFunc(n.groups, among(pool.groups))
		for _, entry := range GetHostSubnetCIDRsAsStrings(n.subnet.EgressCIDRs) {
			// It left the CIDR of an automatic pool also on nodes that were deselected.
			if prefix, _ := parsePrefix(entry); slices.Contains(pool.former, prefix) || slices.Equal(pool.prefixes(), []netip.Prefix{prefix}) {
				n.ours[entry] = true
			}
		}
	}
	for _, addr := range p.book.addrs(carried, n.name) {
		if len(n.subnet.EgressCIDRs) == 0 && (len(p.book.names(addr, routed)) > 0 || p.leftBehind(n, addr)) {
			n.ours[addr.String()] = true
		}
	}
}

// leftBehind reports whether egressip-ipam-operator would have erased an address
// that no NetNamespace has.
func (p *Planner) leftBehind(n *node, addr netip.Addr) bool {
	if len(p.book.names(addr, published)) > 0 || n.object == nil {
		return false
	}
	for _, pool := range p.pools {
		if pool.takenOver && pool.selector.Matches(labels.Set(n.object.Labels)) && within(pool.former...)(addr) {
			return true
		}
	}
	return slices.ContainsFunc(n.groups, func(g *group) bool { return g.pool.takenOver && g.prefix.Contains(addr) })
}

// needsMark reports whether a later start would be wrong about whose a node's
// entries are.
func (p *Planner) needsMark(n *node, ours []string) bool {
	mark, marked := n.subnet.Annotations[OwnedAnnotation]
	if marked || !n.inherited && len(ours) > 0 {
		return mark != strings.Join(ours, ",")
	}
	return len(n.subnet.EgressCIDRs) == 0 && slices.ContainsFunc(p.book.addrs(carried, n.name), func(addr netip.Addr) bool {
		return !n.ours[addr.String()] && p.leftBehind(n, addr)
	})
}
