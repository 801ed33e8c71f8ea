package ovn

import (
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/ipam"
)

// A Claim is a Subnet's prefixes in its VPC, or an uplink's addresses, each as
// a /32 or /128, in its underlay network.
type Claim struct {
	// Parent is the VPC or UnderlayNetwork, or zero if Owner claims nothing.
	Owner, Parent ID
	// Asked is what the owner names itself, and Held what it was given before.
	Asked, Held []netip.Prefix
}

// Claim implements [Resource].
func (s Subnet) Claim() Claim { return Claim{s.ID(), vpcID(s.VPC), s.CIDRs, s.Held} }

// Claim implements [Resource].
func (v VPC) Claim() Claim {
	if v.Uplink == nil {
		return Claim{Owner: v.ID()}
	}
	return Claim{v.ID(), underlayID(v.Uplink.UnderlayNetwork), singles(v.Uplink.Addresses...), singles(v.Uplink.Held...)}
}

// Claim implements [Resource].
func (t RouteTable) Claim() Claim { return Claim{Owner: t.ID()} }

// Claim implements [Resource].
func (u UnderlayNetwork) Claim() Claim { return Claim{Owner: u.ID()} }

type entry struct {
	owner  ID
	prefix netip.Prefix
}

// A book says who has which prefix of one parent, for the length of a plan.
type book struct {
	pools [len(families)]*ipam.PrefixPool
	// entries may overlap. Of those that do, the first is granted.
	entries []entry
	granted map[entry]bool
	// leftovers are the stored entries that give way to holders.
	leftovers []entry
}

// newBook settles who has what. stored is what the rows record.
//
// What an owner says it holds outranks leftovers, but no other rows, which may
// carry traffic. What it merely asks for comes last, in the order of claims.
func newBook(parent ID, blocks []netip.Prefix, stored, leftovers []entry, claims []Claim) (*book, error) {
	b := &book{granted: map[entry]bool{}, leftovers: leftovers}
	for _, f := range families {
		var err error
		b.pools[f], err = ipam.NewPrefixPool(slices.DeleteFunc(slices.Clone(blocks), func(p netip.Prefix) bool { return familyOf(p.Addr()) != f })...)
		if err != nil {
			return nil, errs.New(ErrNotFound, "%s has damaged marks, and must be applied again: %v", parent, err)
		}
	}
	for _, e := range stored {
		if !slices.Contains(leftovers, e) {
			b.record(e)
		}
	}
	for _, c := range claims {
		for _, p := range c.Held {
			b.record(entry{c.Owner, p})
		}
	}
	for _, e := range leftovers {
		b.record(e)
	}
	for _, c := range claims {
		if !slices.ContainsFunc(c.Asked, func(p netip.Prefix) bool { return !b.granted[entry{c.Owner, p}] && !b.pool(p).IsFree(p) }) {
			for _, p := range c.Asked {
				b.record(entry{c.Owner, p})
			}
		}
	}
	return b, nil
}

func (b *book) pool(p netip.Prefix) *ipam.PrefixPool { return b.pools[familyOf(p.Addr())] }

// record grants e if it is free. Either way none of it is handed out again.
func (b *book) record(e entry) {
	if _, known := b.granted[e]; known {
		return
	}
	if b.granted[e] = b.pool(e.prefix).Reserve(e.prefix) == nil; !b.granted[e] {
		var rest netipx.IPSetBuilder
		rest.AddPrefix(e.prefix)
		b.withhold(&rest)
	}
	b.entries = append(b.entries, e)
}

// withhold keeps allocate from handing out any of the addresses.
func (b *book) withhold(addrs *netipx.IPSetBuilder) {
	for _, pool := range b.pools {
		for used := range pool.Used() {
			addrs.RemovePrefix(used)
		}
	}
	set, _ := addrs.IPSet() // it leaves out what is invalid
	for _, p := range set.Prefixes() {
		_ = b.pool(p).Reserve(p) // what is outside the pool is not handed out anyway
	}
}

// grant gives the owner a prefix that it names in a field.
func (b *book) grant(owner ID, field string, p netip.Prefix) error {
	e := entry{owner, p}
	if b.granted[e] {
		return nil
	}
	for _, rival := range b.entries {
		switch {
		case rival.owner == owner || !rival.prefix.Overlaps(p):
		case p.IsSingleIP():
			return errs.New(ErrAllocated, "%s: %s belongs to %s", field, p.Addr(), rival.owner)
		default:
			return errs.New(ErrAllocated, "%s: %s overlaps %s of %s", field, p, rival.prefix, rival.owner)
		}
	}
	b.record(e)
	return nil
}

// allocate gives the owner the lowest free prefix, and a way to give it back.
func (b *book) allocate(owner ID, f family, bits int) (p netip.Prefix, undo func(), err error) {
	if p, err = b.pools[f].Allocate(bits); err != nil {
		return p, nil, err
	}
	e := entry{owner, p}
	b.entries, b.granted[e] = append(b.entries, e), true
	return p, func() {
		_ = b.pools[f].Release(p) // it was just allocated
		b.entries = slices.DeleteFunc(b.entries, func(other entry) bool { return other == e })
		delete(b.granted, e)
	}, nil
}
