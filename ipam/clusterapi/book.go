package clusterapi

import (
	"fmt"
	"net/netip"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/ipam"
)

// A Book knows who holds which address. It stores nothing: tell it of every
// pool, claim and IPAddress before the first [Book.Assign], and of every change
// after that. It may be told late, since it remembers its own choices.
//
// The cost of a claim does not grow with the number of addresses held. A Book
// is safe for concurrent use, and the zero value is empty.
type Book struct {
	mu       sync.Mutex
	networks map[string]*network
	accounts map[PoolKey]*account
	holdings map[holder]Holding
	// unseen has the claims whose choice has not been observed on them yet.
	unseen map[Name]types.UID
}

// A Holding is an address as one object states it. The zero Addr is none.
type Holding struct {
	Pool PoolKey
	Addr netip.Addr
	// Since is when an IPAddress was created, and Cooling says that it is released.
	Since   time.Time
	Cooling bool
	// Network is where an IPAddress holds its address while Pool is unknown.
	Network string

	// claimed says that an IPAddress has a claim, and so is in use.
	claimed bool
}

// A Sighting is the claim and the IPAddress that have one name, as seen at one
// moment. The zero Sighting says that neither exists. See [Book.Observe].
type Sighting struct {
	// UID is the claim's, and empty if there is none.
	UID types.UID
	// Recorded is what the claim has on record, and Stored its IPAddress.
	Recorded, Stored Holding
}

// A Change says whom to look at again after a call of [Book.Observe].
type Change struct {
	// Pools have other counts now.
	Pools []PoolKey
	// Freed are the addresses that the name no longer holds.
	Freed []netip.Addr
	// Rivals may have another answer from [Book.Conflict] now. Names can repeat.
	Rivals []Name
}

// SetPool adds or changes a pool. What it has handed out stays held.
func (b *Book) SetPool(p *Pool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.configure(p.Key, p)
}

// RemovePool forgets a pool. What it has handed out stays held, in [Holding.Network].
func (b *Book) RemovePool(key PoolKey) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.configure(key, nil)
}

// Observe replaces what the book knows of a name.
func (b *Book) Observe(name Name, s Sighting) (c Change) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if uid, chosen := b.unseen[name]; chosen && uid == s.UID && !s.Recorded.Addr.IsValid() {
		s.Recorded = b.holdings[holder{name, recorded}]
	} else {
		delete(b.unseen, name)
	}
	s.Stored.claimed, s.Recorded.Network = s.UID != "", s.Stored.Network
	for role, now := range [...]Holding{recorded: s.Recorded, stored: s.Stored} {
		h := holder{name, role}
		if !now.Addr.IsValid() {
			now = Holding{}
		}
		was := b.holdings[h]
		if was == now {
			continue
		}
		b.set(h, now)
		if was.Addr.IsValid() && was.Addr != now.Addr {
			c.Freed = append(c.Freed, was.Addr)
		}
		for _, at := range []Holding{was, now} {
			if at.Addr.IsValid() {
				c.Pools = append(c.Pools, at.Pool)
			}
			for _, other := range b.others(name, at) {
				c.Rivals = append(c.Rivals, other.name, name)
			}
		}
	}
	return c
}

// Assign returns the address for a claim of an in-cluster pool: that of its
// IPAddress, or else the one on its record, its fixed one, or the lowest free
// one. Record it on the claim before making the IPAddress. It stays held until
// the claim is observed with a record, or gone.
//
// The error is [ipam.ErrExhausted], [ipam.ErrUnknownPool] for a missing or
// invalid pool, or, if the claim's own address cannot be had,
// [ipam.ErrAllocated] or [ipam.ErrOutsidePool].
func (b *Book) Assign(name Name, uid types.UID, key PoolKey) (netip.Addr, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.accounts[key]
	if a == nil || a.pool == nil || a.pool.Err != nil || a.pool.NetBox != nil {
		return netip.Addr{}, fmt.Errorf("%w: %s has no addresses of its own", ipam.ErrUnknownPool, key)
	}
	me := holder{name, recorded}
	record, existing := b.holdings[me], b.holdings[holder{name, stored}]
	_, chosen := b.unseen[name]
	choice := Holding{Pool: key, Network: existing.Network}
	switch fixed, isFixed := a.pool.fixed[name]; {
	// A cooling IPAddress that the pool has dropped may be gone by now, unseen.
	case existing.Pool == key && existing.Addr.IsValid() && (!existing.Cooling || a.pool.Contains(existing.Addr)):
		choice.Addr = existing.Addr
	case record.Pool == key && record.Addr.IsValid() && !a.pool.Contains(record.Addr) && !chosen:
		return netip.Addr{}, fmt.Errorf("%s is %w", record.Addr, ipam.ErrOutsidePool)
	case record.Pool == key && a.pool.Contains(record.Addr):
		return record.Addr, b.contested(name, record)
	case isFixed:
		choice.Addr = fixed
		if err := b.contested(name, choice); err != nil {
			return netip.Addr{}, err
		}
	default:
		b.set(me, Holding{})
		addr, err := b.network(a, "").ledger.Claim(me, key.String())
		if err != nil {
			return netip.Addr{}, fmt.Errorf("%w: %s has no free address", ipam.ErrExhausted, key)
		}
		choice.Addr = addr
	}
	if choice != record {
		b.set(me, choice)
		b.unseen[name] = uid
	}
	return choice.Addr, nil
}
