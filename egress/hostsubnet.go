package egress

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	ocpnetv1 "github.com/openshift/api/network/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (p *Planner) observeHostSubnet(name string, obj *ocpnetv1.HostSubnet) {
	n := p.node(name)
	old := n.subnet
	if !sameVersion(old, obj) {
		p.tie(carrying, name, nil)
	}
	var addrs []netip.Addr
	ours := set[string]{}
	if n.subnet = obj; obj != nil {
		addrs = parseAll(obj.EgressIPs)
		for entry := range strings.SplitSeq(obj.Annotations[OwnedAnnotation], ",") {
			n.ours[entry] = true
		}
		for _, entry := range entries(obj) {
			put(ours, entry, n.ours[entry])
		}
	}
	n.ours = ours
	p.tie(carried, name, addrs)
	if old == nil || obj == nil || !slices.Equal(old.EgressCIDRs, obj.EgressCIDRs) ||
		slices.ContainsFunc(n.groups, func(g *group) bool { return len(g.pool.groups) == 1 && !g.pool.automatic && !p.platform.Cloud }) {
		p.regroup = true
	}
	p.nodeChanged(n)
	p.allPoolsDue()
}

func entries(obj *ocpnetv1.HostSubnet) []string {
	return append(GetHostSubnetCIDRsAsStrings(obj.EgressCIDRs), GetHostHostSubnetEgressIPsAsStrings(obj.EgressIPs)...)
}

// belongs reports whether an entry of egressCIDRs is that of one of a node's pools.
func (n *node) belongs(entry string) bool {
	prefix, _ := parsePrefix(entry)
	return slices.ContainsFunc(n.groups, func(g *group) bool { return (g.pool.err == nil || g.pool.deleting()) && g.prefix == prefix })
}

// delegated reports whether a node is left to OpenShiftSDN for another's sake.
func (n *node) delegated() bool {
	return n.subnet != nil && slices.ContainsFunc(GetHostSubnetCIDRsAsStrings(n.subnet.EgressCIDRs), not(n.belongs))
}

// placedForOthers reports whether a node has an address that we put there and
// that its pools do not cover, as when the address's own pool is invalid.
func (p *Planner) placedForOthers(n *node) bool {
	var covered []netip.Prefix
	for _, g := range n.serving() {
		covered = append(covered, g.prefix)
	}
	return n.subnet != nil && len(n.subnet.EgressCIDRs) == 0 && slices.ContainsFunc(p.book.addrs(carried, n.name), func(addr netip.Addr) bool {
		return !within(covered...)(addr) && n.ours[addr.String()]
	})
}

// A subnetPlan is what a HostSubnet is to have.
type subnetPlan struct {
	cidrs, addrs, ours []string
	// kept and dropped are the CIDRs, parsed.
	kept, dropped  []netip.Prefix
	added, removed []netip.Addr
}

func (p *Planner) planSubnet(n *node) (plan subnetPlan) {
	p.planCIDRs(n, &plan)
	for _, entry := range GetHostHostSubnetEgressIPsAsStrings(n.subnet.EgressIPs) {
		if addr, ok := parseAddr(entry); ok && !p.stays(n, addr, entry, &plan) {
			plan.removed = append(plan.removed, addr)
			continue
		}
		if plan.addrs = append(plan.addrs, entry); n.ours[entry] {
			plan.ours = append(plan.ours, entry)
		}
	}
	for _, addr := range slices.SortedFunc(maps.Keys(n.adding), netip.Addr.Compare) {
		// It comes here only when it is certainly nowhere else.
		if !slices.ContainsFunc(p.book.names(addr, carried, carrying), func(name string) bool { return name != n.name }) {
			plan.added = append(plan.added, addr)
		}
	}
	plan.addrs, plan.ours = append(plan.addrs, texts(plan.added)...), append(plan.ours, texts(plan.added)...)
	return plan
}

func (p *Planner) planCIDRs(n *node, plan *subnetPlan) {
	var wanted []netip.Prefix
	for _, g := range n.serving() {
		if g.pool.automatic {
			wanted = append(wanted, g.prefix)
		}
	}
	keep := func(entry string, prefix netip.Prefix, ours bool) {
		if plan.cidrs, plan.kept = append(plan.cidrs, entry), append(plan.kept, prefix); ours {
			plan.ours = append(plan.ours, entry)
		}
	}
	for _, entry := range GetHostSubnetCIDRsAsStrings(n.subnet.EgressCIDRs) {
		prefix, _ := parsePrefix(entry)
		if ours := n.ours[entry] || n.belongs(entry); !ours || slices.Contains(wanted, prefix) || p.keptFrozen(prefix) {
			keep(entry, prefix, ours)
		} else {
			plan.dropped = append(plan.dropped, prefix)
		}
	}
	for _, prefix := range wanted {
		if !slices.Contains(plan.kept, prefix) {
			keep(prefix.String(), prefix, true)
		}
	}
}

// keptFrozen reports whether a CIDR that no pool serves has a frozen address.
func (p *Planner) keptFrozen(prefix netip.Prefix) bool {
	for _, pool := range p.pools {
		if pool.serves() && slices.Contains(pool.prefixes(), prefix) {
			return false
		}
	}
	for addr := range p.frozen {
		if prefix.Contains(addr) {
			return true
		}
	}
	return false
}

// stays reports whether an address that a node carries is to remain there.
func (p *Planner) stays(n *node, addr netip.Addr, entry string, plan *subnetPlan) bool {
	switch pl := p.placements[addr]; {
	case p.explicit(pl):
		return pl.node == n
	case pl != nil:
		return pl.group == nil || within(plan.kept...)(addr)
	case len(p.book.names(addr, published, granted)) > 0:
		return true
	}
	return !n.ours[entry] && !within(plan.dropped...)(addr)
}

func (p *Planner) hostSubnetWrite(n *node) *Write {
	if n.subnet == nil {
		return nil
	}
	plan, oldCIDRs := p.planSubnet(n), GetHostSubnetCIDRsAsStrings(n.subnet.EgressCIDRs)
	var changes []string
	if !slices.Equal(oldCIDRs, plan.cidrs) {
		changes = append(changes, fmt.Sprintf("egressCIDRs %v -> %v", oldCIDRs, plan.cidrs))
	}
	if len(plan.removed) > 0 {
		changes = append(changes, "remove "+join(plan.removed))
	}
	if len(plan.added) > 0 {
		changes = append(changes, "add "+join(plan.added))
	}
	if len(changes) == 0 && p.needsMark(n, plan.ours) {
		changes = []string{"update annotation " + OwnedAnnotation}
	}
	obj := n.subnet.DeepCopy()
	switch {
	case len(changes) > 0:
		obj.EgressCIDRs, obj.EgressIPs = GetHostSubnetCIDRs(plan.cidrs), GetHostHostSubnetEgressIPs(plan.addrs)
		// Even an empty mark says something: the rest is not ours.
		if metav1.SetMetaDataAnnotation(&obj.ObjectMeta, OwnedAnnotation, strings.Join(plan.ours, ",")); len(plan.ours)+len(plan.addrs)+len(n.serving()) == 0 {
			delete(obj.Annotations, OwnedAnnotation)
		}
	case len(p.book.addrs(carrying, n.name)) > 0:
		changes = []string{"confirm"}
	default:
		return nil
	}
	return newWrite(p.doubt(carrying, n.name, plan.added), n.subnet, obj, "HostSubnet %s: %s", n.name, strings.Join(changes, ", "))
}
