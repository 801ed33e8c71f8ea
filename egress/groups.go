package egress

import (
	"maps"
	"slices"
)

// groupNodes sorts the nodes into the pools' groups, after either has changed.
func (p *Planner) groupNodes() {
	p.regroup = false
	p.allPoolsDue()
	pools, before := p.sortedPools(), map[*group]group{}
	var groups []*group
	for _, pool := range pools {
		pool.labelling = false
		groups = append(groups, pool.groups...)
	}
	for _, g := range groups {
		before[g] = *g
		g.nodes, g.usable = nil, nil
	}
	for _, name := range slices.Sorted(maps.Keys(p.nodes)) {
		p.groupNode(p.nodes[name], groups)
	}
	p.chooseModes(pools)

	for _, g := range groups {
		old := before[g]
		if (len(old.usable) == 0) != (len(g.usable) == 0) {
			maps.Copy(p.unreviewed, p.members[g.pool.object.Name])
		}
		for _, n := range old.usable {
			// A lone node may have addresses that belong apart.
			if !slices.Contains(g.usable, n) || len(old.nodes) == 1 && len(g.nodes) > 1 {
				p.unsettleNode(n)
			}
		}
	}
	p.roomier = true
	maps.Copy(p.unreviewed, p.gated)
	clear(p.gated)
}

func (p *Planner) groupNode(n *node, groups []*group) {
	n.groups = filter(groups, func(g *group) bool { return n.object != nil && g.matches(n.object) })
	for _, g := range n.serving() {
		g.nodes = append(g.nodes, n)
		if n.ready && (!p.sdn() || n.subnet != nil) {
			g.usable = append(g.usable, n)
		}
		if _, labelled := n.object.Labels[AssignableLabel]; !p.sdn() && !labelled && n.err == nil {
			g.pool.labelling = true
		}
	}
	if n.object == nil && n.subnet == nil {
		delete(p.nodes, n.name)
	}
}

// serving returns the node's groups whose pools serve.
func (n *node) serving() []*group {
	return filter(n.groups, func(g *group) bool { return g.pool.serves() })
}

// chooseModes leaves placement to OpenShiftSDN where it can do it. On a node
// with any egressCIDRs it erases every address that it did not place, so pools
// that share a node have one mode, and no node has both kinds of entry.
func (p *Planner) chooseModes(pools []*pool) {
	automatic := set[*pool]{}
	for _, pool := range pools {
		automatic[pool] = p.sdn() && !p.platform.Cloud && len(pool.groups) == 1
	}
	for _, n := range p.nodes {
		if groups := filter(n.serving(), func(g *group) bool { return automatic[g.pool] }); len(groups) > 0 && p.placedForOthers(n) {
			for _, g := range groups {
				automatic[g.pool] = false
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, n := range p.nodes {
			groups := n.serving()
			if slices.ContainsFunc(groups, func(g *group) bool { return !automatic[g.pool] }) {
				for _, g := range groups {
					changed = changed || automatic[g.pool]
					automatic[g.pool] = false
				}
			}
		}
	}
	for _, pool := range pools {
		if pool.automatic != automatic[pool] {
			pool.automatic, p.allNodesDue = automatic[pool], true
			maps.Copy(p.undecided, p.members[pool.object.Name])
		}
		for _, g := range pool.groups {
			if !pool.automatic {
				g.usable = filter(g.usable, not((*node).delegated))
			}
		}
	}
}
