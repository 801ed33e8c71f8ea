package egress

import (
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// inherit finds, at the start, what earlier processes have granted. Ours left
// marks. egressip-ipam-operator left none, so within a pool that it has served
// its entries are known by where they are.
func (p *Planner) inherit() {
	var theirs []*pool
	var unmarked netipx.IPSetBuilder
	for _, pool := range p.pools {
		status := pool.object.Status
		native := metav1.HasAnnotation(pool.object.ObjectMeta, NativeAnnotation)
		served := len(status.Conditions) > 0 || slices.Contains(pool.object.Finalizers, Finalizer) && !native
		if pool.takenOver = pool.takenOver || served && meta.FindStatusCondition(status.Conditions, "Ready") == nil; pool.takenOver {
			theirs = append(theirs, pool)
			pool.addUnmarked(&unmarked)
		}
		for _, problem := range status.Problems {
			if n := p.namespaces[problem.Namespace]; n != nil {
				n.junior = problem.Reason == ReasonPinRefused
			}
		}
	}
	inherited, _ := unmarked.IPSet() // it leaves out what is garbled
	for _, n := range p.namespaces {
		if n.marked || p.publishedByPeer(n, inherited) {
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

func (p *Planner) publishedByPeer(n *namespace, inherited *netipx.IPSet) bool {
	recorded := filter(n.public, among(p.book.addrs(named, n.name)))
	switch pool := p.pools[n.pool]; {
	case pool != nil && pool.takenOver:
		return len(recorded) > 0 || slices.ContainsFunc(n.public, pool.has)
	case pool == nil && n.pool != "":
		return len(recorded) > 0
	}
	// It has opted out, or gone to another pool.
	return slices.ContainsFunc(recorded, inherited.Contains)
}

// addUnmarked adds the addresses that may be ours without a mark. At the takeover
// those are all of the pool's. From then on its status lists them, which tells
// them from any that someone has since published by hand.
func (p *pool) addUnmarked(addrs *netipx.IPSetBuilder) {
	if !p.object.Status.TakenOver {
		for _, prefix := range append(p.prefixes(), p.former...) {
			addrs.AddPrefix(prefix)
		}
	}
	for _, text := range p.object.Status.Unmarked {
		r, _ := netipx.ParseIPRange(text)
		addrs.AddRange(r)
	}
}

// trackUnmarked keeps [PoolState.Unmarked] current after a decision.
func (p *Planner) trackUnmarked(n *namespace) {
	if unmarked := n.served && !n.marked && len(n.public) > 0; unmarked || p.unmarked[n] {
		put(p.unmarked, n, unmarked)
		p.allPoolsDue()
	}
}

func (p *Planner) unmarkedRanges(pool *pool) (ranges []string) {
	if !pool.takenOver {
		return nil
	}
	var addrs netipx.IPSetBuilder
	for n := range p.unmarked {
		for _, addr := range n.public {
			if n.pool == pool.object.Name || pool.has(addr) {
				addrs.Add(addr)
			}
		}
	}
	set, _ := addrs.IPSet() // all are valid
	for _, r := range set.Ranges() {
		ranges = append(ranges, r.String())
	}
	return ranges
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
