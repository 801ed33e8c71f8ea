package egress

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A namespace is what is known, and what was decided, under one name.
type namespace struct {
	name, version string
	object        *corev1.Namespace
	pool          string
	// annotated says that it has the annotation for addresses, even an empty one.
	annotated  bool
	unreadable error
	publication

	// served says that its annotation and its publication are ours to clear.
	served bool
	// junior says that an earlier process has refused its pin.
	junior bool
	// optedOut says that it has left its pool and still has that annotation.
	optedOut bool
	// had are the addresses in its annotation that were once granted to it. One
	// outside the pool is withdrawn, where any other is a pin gone wrong.
	had []netip.Addr
	decision

	err     error
	problem *Problem
}

// A decision is what a namespace is to have.
type decision struct {
	// addrs are to be published. Each has its group in groups, or nil.
	addrs  []netip.Addr
	groups []*group
	// rewrite says that the annotation must first be changed to record.
	rewrite bool
	record  []netip.Addr
	// waitsFor is a group that has no address for it.
	waitsFor *group
	why      *Problem
}

func (p *Planner) namespace(name string) *namespace {
	n := p.namespaces[name]
	if n == nil {
		n = &namespace{name: name}
		p.namespaces[name] = n
	}
	p.undecided[n] = true
	return n
}

func (p *Planner) observeNamespace(name string, obj *corev1.Namespace) {
	n := p.namespace(name)
	if !sameVersion(n.object, obj) {
		p.tie(annotating, name, nil)
		n.junior = false
	}
	var annotations map[string]string
	if n.object = obj; obj != nil {
		annotations, n.version = obj.Annotations, obj.ResourceVersion
	}
	if pool := strings.ToLower(strings.TrimSpace(annotations[NamespaceAnnotation])); pool != n.pool {
		p.members.put(n.pool, n, false)
		p.troubled.put(n.pool, n, false)
		p.members.put(pool, n, pool != "")
		n.pool, n.optedOut = pool, pool == ""
		p.allPoolsDue()
	}
	var value string
	var addrs []netip.Addr
	value, n.annotated = annotations[NamespaceAssociationAnnotation]
	n.optedOut = n.optedOut && n.annotated
	addrs, n.unreadable = ParseAddresses(value)
	p.tie(named, name, addrs)
}

// decide works out what a namespace is to have, and takes those addresses.
func (p *Planner) decide(n *namespace) {
	held := among(n.addrs, p.book.addrs(routed, n.name))
	n.had = filter(p.book.addrs(named, n.name), func(addr netip.Addr) bool { return held(addr) || slices.Contains(n.had, addr) })
	n.served = n.served || n.marked
	delete(p.unsurveyed, n)

	var d decision
	switch pool := p.pools[n.pool]; {
	case n.pool == "":
		d.rewrite = n.annotated && (n.served || n.optedOut)
	case pool == nil:
		d = p.standing(n, nil)
		d.why = problem(ReasonPoolNotFound, "there is no EgressIPAM %.253q", n.pool)
	case pool.deleting():
		d.rewrite = n.annotated
	case pool.err != nil:
		d = p.standing(n, nil)
		d.why = problem(ReasonPoolInvalid, "EgressIPAM %s is invalid: %.500v", n.pool, pool.err)
	default:
		d = p.allocate(n, pool)
	}
	p.apply(n, d)
}

func (p *Planner) apply(n *namespace, d decision) {
	if d.waitsFor != n.waitsFor && d.waitsFor != nil {
		d.waitsFor.line = append(d.waitsFor.line, n)
	}
	count(n.groups, -1)
	count(d.groups, 1)
	n.decision = d
	p.tie(granted, n.name, d.addrs)
	p.reroute(n, d.addrs)
	for _, addr := range p.book.addrs(routed, n.name) {
		p.unsettled[addr] = true // its group may be another
	}
	n.served = len(d.addrs) > 0 || n.served && (d.rewrite || len(n.public) > 0 || n.pool != "")
	p.trackUnmarked(n)
	p.unreviewed[n] = true
}

func count(groups []*group, delta int64) {
	for _, g := range groups {
		if g != nil {
			g.used += delta
		}
	}
}

// serveLines gives free addresses to those that have waited longest, and
// reports whether that left more to decide.
func (p *Planner) serveLines() bool {
	if !p.freed && p.fresh == nil {
		return false
	}
	p.freed = false
	for _, pool := range p.sortedPools() {
		for _, g := range pool.groups {
			for len(g.line) > 0 {
				first := g.line[0]
				if first.waitsFor == g && p.book.free(g) > 0 {
					if p.mayAllocate(pool) {
						p.decide(first)
					} else {
						p.askCloud()
					}
				}
				if first.waitsFor == g {
					break
				}
				g.line = g.line[1:]
			}
		}
	}
	return len(p.undecided) > 0 || p.freed
}
