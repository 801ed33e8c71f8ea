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

func (p *Planner) nodeWrite(n *node) *Write {
	if p.sdn() {
		return p.hostSubnetWrite(n)
	}
	return p.labelWrite(n)
}
