package clusterapi

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// Conflict returns [ipam.ErrAllocated] if an older IPAddress of the same
// network has the address of this one, as can happen when backups are merged.
func (b *Book) Conflict(name Name) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	mine := b.holdings[holder{name, stored}]
	for _, other := range b.others(name, mine) {
		age := b.holdings[other].Since.Compare(mine.Since)
		if other.role == stored && (age < 0 || age == 0 && other.name.String() < name.String()) {
			return allocated(mine.Addr, other)
		}
	}
	return nil
}

// storedAt returns the address of a name's IPAddress, or the zero Addr.
func (b *Book) storedAt(name Name) netip.Addr {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.holdings[holder{name, stored}].Addr
}

// contested returns why a name that has no IPAddress cannot have a certain
// address of a known pool. Whoever may write a claim may write its record.
func (b *Book) contested(name Name, at Holding) error {
	own, others := b.accounts[at.Pool], b.others(name, at)
	if i := slices.IndexFunc(others, func(h holder) bool { return h.role == stored }); i >= 0 {
		return allocated(at.Addr, others[i])
	}
	// A claim has its fixed address on record only once nobody else had it.
	granted := own.pool.fixed[name] == at.Addr && b.holdings[holder{name, recorded}].Addr == at.Addr
	if i := slices.IndexFunc(others, b.credible); i >= 0 && !granted {
		return fmt.Errorf("%w by that claim's annotation %s", allocated(at.Addr, others[i]), v1alpha1.AddressAnnotation)
	}
	for _, h := range b.network(own, "").holders(at.Addr) {
		switch key := PoolKey(h.name); {
		case h.role != reserved:
		case b.accounts[key].pool.Gateway == at.Addr:
			return fmt.Errorf("%s is %w as the gateway of %s", at.Addr, ipam.ErrAllocated, key)
		case own.pool.fixed[name] != at.Addr && b.accounts[key].pool.fixed[name] != at.Addr:
			return fmt.Errorf("%s is %w as a fixed address of %s", at.Addr, ipam.ErrAllocated, key)
		}
	}
	return nil
}

// credible reports whether a machine may have the address on a claim's record:
// the claim's pool covers it, and no IPAddress says otherwise.
func (b *Book) credible(h holder) bool {
	if _, chosen := b.unseen[h.name]; chosen {
		return true
	}
	record, existing := b.holdings[h], b.holdings[holder{h.name, stored}]
	if existing.Pool == record.Pool && existing.Addr.IsValid() && !existing.Cooling {
		return existing.Addr == record.Addr
	}
	p := b.accounts[record.Pool].pool
	return p != nil && (p.Err != nil || p.Contains(record.Addr))
}

func allocated(addr netip.Addr, to holder) error {
	return fmt.Errorf("%s is %w to %s", addr, ipam.ErrAllocated, to.name)
}

// others returns the claims and IPAddresses of other names that hold the same
// address, in the order of their names.
func (b *Book) others(name Name, at Holding) []holder {
	if !at.Addr.IsValid() {
		return nil
	}
	others := slices.DeleteFunc(b.network(b.accounts[at.Pool], at.Network).holders(at.Addr), func(h holder) bool { return h.name == name || h.role > stored })
	slices.SortFunc(others, func(x, y holder) int { return strings.Compare(x.name.String(), y.name.String()) })
	return others
}

// inUse reports whether the IPAddress of another claim has the address.
func (b *Book) inUse(name Name, at Holding) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.others(name, at), func(other holder) bool { return b.holdings[other].claimed })
}

// usersIn returns the claims of a pool whose IPAddresses are in a set.
func (b *Book) usersIn(key PoolKey, set *netipx.IPSet) (names []Name) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.edit(key, func(a *account) {
		for h := range a.holders {
			if at := b.holdings[h]; at.claimed && set.Contains(at.Addr) {
				names = append(names, h.name)
			}
		}
	})
	return names
}
