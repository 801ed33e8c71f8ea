package egress

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
)

// What OVN-Kubernetes and OpenShift write on nodes, as JSON.
const (
	primaryAnnotation   = "k8s.ovn.org/node-primary-ifaddr"
	hostCIDRsAnnotation = "k8s.ovn.org/host-cidrs"
	ipConfigAnnotation  = "cloud.network.openshift.io/egress-ipconfig"
)

// unlimited is the capacity of a node that states none.
const unlimited int64 = 1<<32 - 1

// A node is what is known, and what was decided, under one name.
type node struct {
	name   string
	object *corev1.Node
	subnet *ocpnetv1.HostSubnet
	ready  bool
	// capacity is how many egress addresses it can carry.
	capacity int64
	groups   []*group
	// ours are the entries of its HostSubnet that we may remove.
	ours set[string]
	// adding are the addresses that it is to carry and does not yet.
	adding set[netip.Addr]
	// inherited says that egressip-ipam-operator may have filled its HostSubnet.
	inherited bool
	err       error
}

func (p *Planner) node(name string) *node {
	n := p.nodes[name]
	if n == nil {
		n = &node{name: name, ours: set[string]{}, adding: set[netip.Addr]{}}
		p.nodes[name] = n
	}
	return n
}

func (p *Planner) observeNode(name string, obj *corev1.Node) {
	n := p.node(name)
	old := *n
	if n.object, n.ready = obj, false; obj != nil {
		n.capacity = p.capacity(obj)
		n.ready = slices.ContainsFunc(obj.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
	}
	if old.object == nil || obj == nil || old.ready != n.ready || old.capacity != n.capacity || !maps.Equal(old.object.Labels, obj.Labels) {
		p.regroup = true
	}
	p.nodeChanged(n)
}

// nodeChanged follows any change of a node or its HostSubnet.
func (p *Planner) nodeChanged(n *node) {
	own := n.primaries()
	if n.object != nil {
		own = append(own, decode[[]string](n.object, hostCIDRsAnnotation)...)
		for _, address := range n.object.Status.Addresses {
			own = append(own, address.Address)
		}
	}
	p.tie(ofNode, n.name, parseAll(own))
	p.due[Task{NodeTask, n.name}] = true
}

// primaries returns the addresses that are certainly no egress addresses.
func (n *node) primaries() (addrs []string) {
	if n.subnet != nil {
		addrs = append(addrs, n.subnet.HostIP)
	}
	if n.object != nil {
		primary := decode[struct{ IPv4, IPv6 string }](n.object, primaryAnnotation)
		addrs = append(addrs, primary.IPv4, primary.IPv6)
	}
	return addrs
}

func (n *node) primary(addr netip.Addr) bool { return slices.Contains(parseAll(n.primaries()), addr) }

// capacity reads what OpenShift has found out from the cloud. Until it has, it
// attaches nothing to a cloud's node.
func (p *Planner) capacity(obj *corev1.Node) int64 {
	configs := decode[[]struct {
		Capacity struct{ IP, IPv4, IPv6 int64 }
	}](obj, ipConfigAnnotation)
	switch {
	case len(configs) == 0 && p.platform.Cloud:
		return 0
	case len(configs) == 0:
		return unlimited
	}
	c := configs[0].Capacity
	if p.sdn() {
		c.IPv6 = 0
	}
	return cmp.Or(c.IP, c.IPv4+c.IPv6)
}

// decode returns what can be read of an annotation.
func decode[T any](obj *corev1.Node, annotation string) (value T) {
	_ = json.Unmarshal([]byte(obj.Annotations[annotation]), &value) // most nodes lack most of them
	return value
}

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
				g.usable = filter(g.usable, not(p.delegated))
			}
		}
	}
}

func (p *Planner) nodeWrite(n *node) *Write {
	if p.sdn() {
		return p.hostSubnetWrite(n)
	}
	return p.labelWrite(n)
}
