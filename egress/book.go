package egress

import (
	"net/netip"
	"slices"

	"github.com/netclaim/netclaim/ipam"
)

// A role is one way for an address to be taken. Those before published go by
// the name of a namespace.
type role uint8

const (
	named      role = iota // in a namespace's annotation
	granted                // a namespace is to have it
	routed                 // published for a namespace that was granted it
	annotating             // in a write to a namespace that may yet land
	publishing             // in a write to a NetNamespace or EgressIP that may yet land
	published              // in a NetNamespace or EgressIP, ours or not
	carried                // in a HostSubnet
	carrying               // in a write to a HostSubnet that may yet land
	ofNode                 // a node's own
	ofCloud                // reserved or in use in the cloud
)

// A tie is a role and the name of the object that has it.
type tie struct {
	role role
	name string
}

// A book knows every reason why an address is taken. An address with no tie is
// free, in every pool that has it.
type book struct {
	// ledger holds tied addresses under the empty name.
	ledger ipam.Ledger[string]
	byTie  map[tie][]netip.Addr
	byAddr map[netip.Addr][]tie
}

// set replaces a tie's addresses, and calls changed for each that comes or goes.
func (b *book) set(t tie, addrs []netip.Addr, changed func(netip.Addr)) {
	old := b.byTie[t]
	if slices.Equal(old, addrs) {
		return
	}
	stays := make(map[netip.Addr]bool, len(addrs))
	for _, addr := range addrs {
		stays[addr] = true
		if !b.has(addr, t) {
			_ = b.ledger.Hold("", addr) // it is valid, and has no other owner
			b.byAddr[addr] = append(b.byAddr[addr], t)
			changed(addr)
		}
	}
	for _, addr := range old {
		if stays[addr] || !b.has(addr, t) {
			continue
		}
		if b.byAddr[addr] = slices.DeleteFunc(b.byAddr[addr], among([]tie{t})); len(b.byAddr[addr]) == 0 {
			_ = b.ledger.ReleaseAddr("", addr) // it had a tie, so it is held
			delete(b.byAddr, addr)
		}
		changed(addr)
	}
	if b.byTie[t] = addrs; len(addrs) == 0 {
		delete(b.byTie, t)
	}
}

func (b *book) has(addr netip.Addr, t tie) bool { return slices.Contains(b.byAddr[addr], t) }

func (b *book) addrs(r role, name string) []netip.Addr { return b.byTie[tie{r, name}] }

// names returns who has an address in any of the roles.
func (b *book) names(addr netip.Addr, roles ...role) (names []string) {
	for _, t := range b.byAddr[addr] {
		if slices.Contains(roles, t.role) {
			names = append(names, t.name)
		}
	}
	return names
}

// lowest returns each group's lowest free address, all different, or the zero
// address for a group that has none. They stay free until they are tied.
func (b *book) lowest(groups []*group) []netip.Addr {
	addrs := make([]netip.Addr, len(groups))
	for i, g := range groups {
		addrs[i], _ = b.ledger.Claim(g.id, g.id) // it fails only for lack of an address
		defer b.ledger.Release(g.id)
	}
	return addrs
}

func (b *book) free(g *group) int64 {
	_, free, _ := b.ledger.Usage(g.id) // an invalid pool has none
	return ipam.Saturate(free)
}
