package ovn

import (
	"net/netip"
	"slices"
)

// A leftover is an allocation that rows record although its owner says that it
// holds another, as after the restore of an old backup. It gives way to others,
// and its rows go in the same transaction, so nothing is ever there twice. Its
// owner gets new rows when it is next applied.

// allocatedTables says where each kind has the rows that go with an allocation.
var allocatedTables = map[Kind][]Table{KindSubnet: tablesOf[KindSubnet], KindVPC: uplinkTables}

// claimsIn returns all claims in a parent, in the order in which they win.
func (p *planner) claimsIn(parent ID) (others []Claim, err error) {
	if p.others != nil {
		others, err = p.others(parent)
	}
	return slices.Concat(others, p.claims[parent]), err
}

// leftovers returns those of the stored entries. Rows that hold someone else's,
// such as a workload's port, never give way.
func (p *planner) leftovers(stored []entry, claims []Claim) (left []entry) {
	held, asked := make(map[ID][]netip.Prefix, len(claims)), map[ID][]netip.Prefix{}
	for _, c := range claims {
		held[c.Owner] = append(held[c.Owner], c.Held...)
		if len(c.Held) > 0 {
			asked[c.Owner] = append(asked[c.Owner], c.Asked...)
		}
	}
	for _, e := range stored {
		if says := held[e.owner]; !familyOf(e.prefix.Addr()).prefix(says).IsValid() || slices.Contains(says, e.prefix) || slices.Contains(asked[e.owner], e.prefix) {
			continue
		}
		var nodes []*node
		for _, table := range allocatedTables[e.owner.Kind] {
			nodes = append(nodes, p.owned(e.owner, table)...)
		}
		if checkChildless(nodes) == nil {
			left = append(left, e)
		}
	}
	return left
}

// makeRoom evicts the leftovers that overlap what the owner has taken.
func (p *planner) makeRoom(parent, owner ID, taken []netip.Prefix) {
	b := p.books[parent]
	if b == nil {
		return // nothing new was taken
	}
	for _, e := range b.leftovers {
		// Its owner may have moved since the book was opened.
		if e.owner != owner && slices.ContainsFunc(taken, e.prefix.Overlaps) && slices.Contains(p.allocations(parent), e) {
			p.evict(parent, e)
		}
	}
}

func (p *planner) evict(parent ID, e entry) {
	_, _ = p.replace(e.owner, nil, allocatedTables[e.owner.Kind]...) // a leftover holds nobody else's rows
	if e.owner.Kind == KindVPC {
		p.rerouted[e.owner] = true
	} else {
		p.rerouted[parent] = true
	}
}
