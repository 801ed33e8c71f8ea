package egress

import (
	"fmt"
	"net/netip"

	"github.com/netclaim/netclaim/ipam"
)

// rival says who else has an address, or why no one may, or nothing.
func (p *Planner) rival(n *namespace, addr netip.Addr, g *group) string {
	for _, name := range p.book.names(addr, granted, annotating, publishing) {
		if name != n.name {
			return "belongs to namespace " + name
		}
	}
	for _, name := range p.book.names(addr, published) {
		if name != p.publicationName(n) || n.foreign {
			return fmt.Sprintf("is in %s %s", p.publicationKind(), name)
		}
	}
	// A node's other addresses may include those that it carries for us.
	for _, name := range p.book.names(addr, ofNode) {
		if p.nodes[name].primary(addr) {
			return "is the address of node " + name
		}
	}
	if !ipam.Hosts(g.prefix).Contains(addr) {
		return "is the network or broadcast address of " + g.prefix.String()
	}
	return ""
}

// obstacle says why a namespace cannot newly have an address, or nothing.
func (p *Planner) obstacle(n *namespace, addr netip.Addr, g *group) string {
	if why := p.rival(n, addr, g); why != "" {
		return why
	}
	if nodes := p.book.names(addr, ofNode); len(nodes) > 0 {
		return "is an address of node " + nodes[0]
	}
	if p.book.has(addr, tie{role: ofCloud}) {
		return "is reserved or in use in the cloud"
	}
	return ""
}

func (p *Planner) conflict(n *namespace, d decision) *Problem {
	for i, addr := range d.addrs {
		if why := p.rival(n, addr, d.groups[i]); why != "" {
			return problem(ReasonConflict, "%s is kept, although it %s; change or remove annotation %s", addr, why, NamespaceAssociationAnnotation)
		}
	}
	return nil
}

func stray(pool *pool, addr netip.Addr) *Problem {
	why := "is in no CIDR of"
	if i := pool.narrowest(addr, nil); i >= 0 {
		why = fmt.Sprintf("is a second address from %s of", pool.groups[i].prefix)
	}
	return problem(ReasonInvalidPin, "%s %s EgressIPAM %s; take it out of annotation %s", addr, why, pool.object.Name, NamespaceAssociationAnnotation)
}
