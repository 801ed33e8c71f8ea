package egress

import (
	"fmt"
	"net/netip"
	"time"
)

// The reasons of a [Problem].
const (
	// ReasonPoolNotFound means that the annotation names no pool.
	ReasonPoolNotFound = "PoolNotFound"
	// ReasonPoolInvalid means that the pool must be corrected.
	ReasonPoolInvalid = "PoolInvalid"
	// ReasonPoolExhausted means that the namespace waits in line for an address.
	ReasonPoolExhausted = "PoolExhausted"
	// ReasonInvalidPin means that the annotation has something that is no
	// address, outside the pool, or one too many.
	ReasonInvalidPin = "InvalidPin"
	// ReasonPinRefused means that a pinned address is not to be had.
	ReasonPinRefused = "PinRefused"
	// ReasonConflict means that the namespace has an address that it should not
	// have been given. It keeps it.
	ReasonConflict = "AddressConflict"
	// ReasonCloudUnavailable means that the last survey failed.
	ReasonCloudUnavailable = "CloudUnavailable"
	// ReasonNotPublished means that the NetNamespace or EgressIP cannot be written.
	ReasonNotPublished = "NotPublished"
	// ReasonNotPlaced means that no node carries an address, or not so that it works.
	ReasonNotPlaced = "NotPlaced"
)

// A Problem says why a namespace is not fully served.
type Problem struct {
	Namespace, Pool string
	Reason, Message string
	// Passing says that the network plugin normally ends the problem within
	// moments.
	Passing bool
	// Since is when a passing problem began, if that was before the planner did.
	Since time.Time
}

func problem(reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (pr *Problem) passing(since time.Time) *Problem {
	pr.Passing, pr.Since = true, since
	return pr
}

// Problem returns a namespace's problem, if it has one.
func (p *Planner) Problem(namespace string) (Problem, bool) {
	defer p.settled()()
	if n := p.namespaces[namespace]; n != nil && n.problem != nil {
		return *n.problem, true
	}
	return Problem{}, false
}

// review follows anything that may have changed a namespace's write or problem.
func (p *Planner) review(n *namespace) {
	old := n.problem
	if n.problem = p.diagnose(n); n.problem != nil {
		n.problem.Namespace, n.problem.Pool = n.name, n.pool
		if old != nil && old.Message == n.problem.Message {
			n.problem.Since = old.Since
		} else if p.started {
			n.problem.Since = time.Time{}
		}
	}
	p.troubled.put(n.pool, n, n.problem != nil)
	p.due[Task{NamespaceTask, n.name}] = true
	if p.pools[n.pool] != nil {
		p.due[Task{PoolTask, n.pool}] = true
	} else if n.served || n.annotated {
		p.allPoolsDue() // what it frees may be anyone's
	}
	if n.object == nil && n.netNamespace == nil && n.egressIP == nil && len(p.book.addrs(publishing, n.name)) == 0 {
		delete(p.namespaces, n.name)
		delete(p.gated, n)
		p.allPoolsDue()
	}
}

func (p *Planner) diagnose(n *namespace) *Problem {
	switch {
	case n.object == nil || n.object.DeletionTimestamp != nil:
		return nil
	case n.err != nil:
		return problem(ReasonNotPublished, "%.500v", n.err)
	case n.why != nil:
		return n.why
	case len(n.addrs) == 0:
		return nil
	case n.foreign:
		return problem(ReasonNotPublished, "EgressIP %s exists and selects other pods; delete or rename it", EgressIPName(n.name))
	case p.sdn() && n.netNamespace == nil:
		return problem(ReasonNotPublished, "OpenShiftSDN has not created NetNamespace %s", n.name).passing(n.object.CreationTimestamp.Time)
	}
	var found *Problem
	for i, addr := range n.addrs {
		if pr := p.misplaced(n, addr, n.groups[i]); pr != nil && (found == nil || found.Passing && !pr.Passing) {
			found = pr
		}
	}
	return found
}

func (p *Planner) misplaced(n *namespace, addr netip.Addr, g *group) *Problem {
	pl := p.placements[addr]
	switch {
	case n.nodeOf(addr) != "":
		return nil
	case len(g.usable) == 0:
		return problem(ReasonNotPlaced, "no node can carry %s: EgressIPAM %s selects none with label %s=%s that is Ready%s",
			addr, n.pool, g.pool.object.Spec.TopologyLabel, g.labelValue, p.usableOnSDN(g))
	case !p.sdn() && n.egressIP != nil:
		return problem(ReasonNotPlaced, "OVN-Kubernetes has put %s on no node: each address of a namespace needs its own Ready node, "+
			"with room and with the address in its subnet; see the events of EgressIP %s", addr, n.egressIP.Name).passing(n.egressIP.CreationTimestamp.Time)
	case !p.explicit(pl):
		return nil
	case pl.node == nil:
		return problem(ReasonNotPlaced, "no node can carry %s: each Ready node of %s is at its capacity, or has another address of this namespace", addr, g.prefix)
	case pl.node.err != nil && pl.node.adding[addr]:
		return problem(ReasonNotPlaced, "%s is to go to node %s, whose HostSubnet cannot be written; see EgressIPAM %s", addr, pl.node.name, n.pool)
	}
	for _, other := range n.addrs {
		if sibling := p.placements[other]; other != addr && sibling != nil && sibling.node == pl.node {
			return problem(ReasonNotPlaced, "%s and %s are both on node %s, where OpenShiftSDN uses neither; give EgressIPAM %s a node for each",
				addr, other, pl.node.name, n.pool)
		}
	}
	return nil
}

func (p *Planner) usableOnSDN(g *group) string {
	switch {
	case !p.sdn():
		return ""
	case g.pool.automatic:
		return " and has a HostSubnet"
	}
	return " and has a HostSubnet without someone else's egressCIDRs"
}
