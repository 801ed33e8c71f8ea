package egress

import (
	"cmp"
	"net/netip"
	"sync"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// An Object is a pointer to an EgressIPAM, Namespace, Node, NetNamespace,
// HostSubnet or EgressIP.
type Object interface {
	metav1.Object
	runtime.Object
}

// A Planner decides for a whole cluster, since an address must be unique in it.
// Have it observe every object before calling anything else, and then every
// change, its own writes included. The work for a namespace does not grow with
// their number.
//
// It is safe for concurrent use. It keeps the objects, and never changes them.
type Planner struct {
	mu       sync.Mutex
	platform Platform
	started  bool

	book       book
	pools      map[string]*pool
	namespaces map[string]*namespace
	nodes      map[string]*node
	placements map[netip.Addr]*placement
	// members and troubled are the namespaces by the pool that they name: all,
	// and those with a problem.
	members, troubled index
	// unplaced addresses wait for a node. Frozen ones have no group, because
	// their pool is missing or invalid, and stay where they are.
	unplaced, frozen set[netip.Addr]
	// unsurveyed namespaces wait for the cloud, and gated ones for node labels.
	unsurveyed, gated set[*namespace]
	// unmarked namespaces are served, and published without our label.
	unmarked set[*namespace]

	surveyed bool
	cloudErr error
	// fresh are the CIDRs whose use is known, only within ObserveCloud.
	fresh []netip.Prefix

	// What settle has yet to do.
	// Freed is about an address, and roomier about a place on a node.
	regroup, allNodesDue, freed, roomier bool
	undecided, unreviewed                set[*namespace]
	unsettled                            set[netip.Addr]
	due                                  set[Task]
}

// NewPlanner returns a planner that has seen nothing.
func NewPlanner(platform Platform) *Planner {
	return &Planner{
		platform: platform,
		book:     book{byTie: map[tie][]netip.Addr{}, byAddr: map[netip.Addr][]tie{}},
		pools:    map[string]*pool{}, namespaces: map[string]*namespace{}, nodes: map[string]*node{},
		placements: map[netip.Addr]*placement{}, members: index{}, troubled: index{},
		unplaced: set[netip.Addr]{}, frozen: set[netip.Addr]{}, unsettled: set[netip.Addr]{},
		unsurveyed: set[*namespace]{}, gated: set[*namespace]{}, undecided: set[*namespace]{}, unreviewed: set[*namespace]{},
		unmarked: set[*namespace]{}, due: set[Task]{},
	}
}

// Observe takes the present state of objects. It ignores other kinds, and those
// of the other plugin.
func (p *Planner) Observe(objects ...Object) { p.observe(objects, true) }

// Forget takes objects that no longer exist.
func (p *Planner) Forget(objects ...Object) { p.observe(objects, false) }

func (p *Planner) observe(objects []Object, exist bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, obj := range objects {
		name := obj.GetName()
		switch obj := obj.(type) {
		case *v1alpha1.EgressIPAM:
			p.observePool(name, orNil(obj, exist))
		case *corev1.Namespace:
			p.observeNamespace(name, orNil(obj, exist))
		case *corev1.Node:
			p.observeNode(name, orNil(obj, exist))
		case *ocpnetv1.HostSubnet:
			if p.sdn() {
				p.observeHostSubnet(name, orNil(obj, exist))
			}
		case *ocpnetv1.NetNamespace:
			if p.sdn() {
				p.observeNetNamespace(name, orNil(obj, exist))
			}
		case *ovnkube.EgressIP:
			if !p.sdn() {
				p.observeEgressIP(name, orNil(obj, exist))
			}
		}
	}
}

func orNil[T any](obj *T, exists bool) *T {
	if !exists {
		return nil
	}
	return obj
}

// sameVersion tells a repeated observation, after which a write that was made
// for the old one may still land.
func sameVersion[T any, P interface {
	*T
	Object
}](old, obj P) bool {
	return old == obj || old != nil && obj != nil && obj.GetResourceVersion() != "" && old.GetResourceVersion() == obj.GetResourceVersion()
}

func (p *Planner) sdn() bool { return p.platform.Plugin == OpenShiftSDN }

// tie sets the addresses of a tie, and has all that they concern looked at again.
func (p *Planner) tie(r role, name string, addrs []netip.Addr) {
	p.book.set(tie{r, name}, addrs, func(addr netip.Addr) {
		p.unsettled[addr] = true
		p.freed = p.freed || len(p.book.byAddr[addr]) == 0
		p.roomier = p.roomier || r == carried && !p.book.has(addr, tie{r, name})
		if r == carried || r == carrying {
			return // where an address is does not decide whose it is
		}
		for _, other := range p.book.names(addr, named, granted) {
			if other != name || r >= published {
				p.undecided[p.namespaces[other]] = true
			}
		}
	})
}

// settled locks the planner, settles it, and returns the unlock.
func (p *Planner) settled() func() {
	p.mu.Lock()
	p.settle()
	return p.mu.Unlock
}

// settle makes the decisions that the observations so far call for.
func (p *Planner) settle() {
	if p.regroup {
		p.groupNodes()
	}
	if !p.started {
		p.inherit()
		p.groupNodes()
	}
	for len(p.undecided) > 0 || p.serveLines() {
		for _, n := range drain(&p.undecided, bySeniority) {
			p.decide(n)
		}
	}
	p.place()
	for _, n := range drain(&p.unreviewed, bySeniority) {
		p.review(n)
	}
	p.started = true
	if p.allNodesDue {
		p.allNodesDue = false
		for name := range p.nodes {
			p.due[Task{NodeTask, name}] = true
		}
	}
}

// bySeniority puts first the namespace that has been unchanged for longest. Of
// two that name one unpublished address, that one had it first.
func bySeniority(a, b *namespace) int {
	switch {
	case a.junior && !b.junior:
		return 1
	case b.junior && !a.junior:
		return -1
	}
	return cmp.Or(cmp.Compare(len(a.version), len(b.version)), cmp.Compare(a.version, b.version), cmp.Compare(a.name, b.name))
}
