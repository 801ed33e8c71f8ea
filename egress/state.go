package egress

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// A PoolState is what has become of a pool.
type PoolState struct {
	// Pool is the version that the state is about. It must not be changed.
	Pool *v1alpha1.EgressIPAM
	// Invalid is the error of [Validate]. Such a pool gives out, withdraws and
	// moves nothing.
	Invalid error
	// Failure is the error of the last survey, or of a write for one of its nodes.
	Failure error
	// Counted is false on a cloud until the first survey has ended.
	Counted bool
	// CIDRs, TakenOver and Unmarked belong into the pool's status, beside a Ready
	// condition. A new planner learns from them what is its to remove.
	CIDRs     []v1alpha1.CIDRUsage
	TakenOver bool
	Unmarked  []string
	// Problems are those of its namespaces, by name.
	Problems []Problem
	// Lingering names something that a deleted pool still has, or is empty once
	// the pool may go.
	Lingering string
}

// State returns a pool's state, if the pool was observed.
func (p *Planner) State(name string) (s PoolState, ok bool) {
	defer p.settled()()
	pool := p.pools[name]
	if pool == nil {
		return s, false
	}
	s = PoolState{Pool: pool.object, TakenOver: pool.takenOver, Invalid: pool.err, Failure: p.cloudErr, Counted: p.surveyed || !p.platform.Cloud}
	for _, g := range pool.groups {
		s.CIDRs = append(s.CIDRs, v1alpha1.CIDRUsage{CIDR: g.prefix.String(), Used: g.used, Free: p.book.free(g)})
		for _, n := range g.nodes {
			if s.Failure == nil && n.err != nil {
				s.Failure = fmt.Errorf("node %s: %w", n.name, n.err)
			}
		}
	}
	if pool.serves() {
		pool.former = filter(pool.former, func(prefix netip.Prefix) bool { return p.lingering(pool, prefix) != "" })
	}
	for _, prefix := range pool.former {
		s.CIDRs = append(s.CIDRs, v1alpha1.CIDRUsage{CIDR: prefix.String()})
	}
	s.Unmarked = p.unmarkedRanges(pool)
	for n := range p.troubled[name] {
		s.Problems = append(s.Problems, *n.problem)
	}
	slices.SortFunc(s.Problems, func(a, b Problem) int { return cmp.Compare(a.Namespace, b.Namespace) })
	if pool.deleting() {
		s.Lingering = p.lingering(pool, append(pool.prefixes(), pool.former...)...)
	}
	return s, true
}

// lingering names an object that has yet to lose something within prefixes.
func (p *Planner) lingering(pool *pool, prefixes ...netip.Prefix) string {
	inside := within(prefixes...)
	var names []string
	for n := range p.members[pool.object.Name] {
		leaving := slices.Concat(p.book.addrs(routed, n.name), p.book.addrs(annotating, n.name), p.book.addrs(publishing, n.name))
		if n.rewrite || slices.ContainsFunc(filter(leaving, not(among(n.addrs))), func(a netip.Addr) bool { return pool.deleting() || inside(a) }) {
			names = append(names, n.name)
		}
	}
	if len(names) > 0 {
		return "namespace " + slices.Min(names)
	}
	for _, name := range slices.Sorted(maps.Keys(p.nodes)) {
		n := p.nodes[name]
		if n.subnet != nil {
			plan := p.planSubnet(n)
			unwanted := filter(p.book.addrs(carrying, name), func(addr netip.Addr) bool { return !n.adding[addr] })
			if slices.ContainsFunc(append(unwanted, plan.removed...), inside) || slices.ContainsFunc(plan.dropped, among(prefixes)) {
				return "HostSubnet " + name
			}
		} else if !p.sdn() && pool.deleting() && slices.ContainsFunc(n.groups, among(pool.groups)) && p.labelWrite(n) != nil {
			return "node " + name
		}
	}
	return ""
}

// A NodeLoad counts the addresses of one of a pool's nodes. Both counts include
// the node's own address, and those of other pools.
type NodeLoad struct {
	Pool, Node string
	// Capacity is 2^32-1 for a node that states none.
	Capacity, Allocated int64
}

// Loads returns the load of every node of every pool, by pool and node.
func (p *Planner) Loads() (loads []NodeLoad) {
	defer p.settled()()
	placed := map[string]int{}
	for _, n := range p.namespaces {
		for _, item := range n.placements() {
			placed[item.Node]++
		}
	}
	for _, pool := range p.sortedPools() {
		for _, name := range slices.Sorted(maps.Keys(p.nodes)) {
			if n := p.nodes[name]; slices.ContainsFunc(n.serving(), among(pool.groups)) {
				loads = append(loads, NodeLoad{
					Pool: pool.object.Name, Node: name,
					Capacity: min(n.capacity+1, unlimited), Allocated: int64(placed[name]+len(p.book.addrs(carried, name))) + 1,
				})
			}
		}
	}
	return loads
}
