package ipam

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"sync"

	"go4.org/netipx"
)

// Ledger records who holds which address. An address has at most one owner, even
// if it is in several of the ledger's pools or in none. An owner is any
// comparable value, such as a name, and may hold many addresses.
//
// A Ledger is safe for concurrent use and must not be copied. The zero value is
// empty and ready.
type Ledger[Owner comparable] struct {
	mu     sync.RWMutex
	pools  poolGroup
	byAddr map[netip.Addr]*holding[Owner]
	oldest map[Owner]*holding[Owner]
}

// Record says that Owner holds Addr.
type Record[Owner comparable] struct {
	Owner Owner
	Addr  netip.Addr
}

// holding is a link in the ring of one owner's addresses, in the order taken.
type holding[Owner comparable] struct {
	Record[Owner]
	prev, next *holding[Owner]
}

// ConflictError says that an address has another owner. It wraps [ErrAllocated].
type ConflictError[Owner comparable] struct {
	Addr    netip.Addr
	Holder  Owner // keeps the address
	Refused Owner
}

// Error names the address and both owners.
func (e *ConflictError[Owner]) Error() string {
	return fmt.Sprintf("%s is %v to %v, so %v cannot hold it", e.Addr, ErrAllocated, e.Holder, e.Refused)
}

// Unwrap returns [ErrAllocated].
func (e *ConflictError[Owner]) Unwrap() error { return ErrAllocated }

// SetPool adds a pool, or changes the addresses of one; see [NewPool] for what
// addrs may be. Owners keep what they hold, also if the pool no longer has it.
// Setting the same addresses again is cheap, so a controller need not check.
func (l *Ledger[Owner]) SetPool(name string, addrs *netipx.IPSet) error {
	s, err := spaceOf(addrs)
	if err != nil {
		return fmt.Errorf("pool %q: %w", name, err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pools.set(name, s)
	return nil
}

// RemovePool forgets a pool, if there is one. Owners keep what they hold.
func (l *Ledger[Owner]) RemovePool(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pools.remove(name)
}

// Claim gives owner the lowest free address of a pool. If owner already holds
// addresses in that pool, it returns the one held longest instead, so a repeated
// call is harmless. It fails with [ErrExhausted] or [ErrUnknownPool].
func (l *Ledger[Owner]) Claim(owner Owner, pool string) (netip.Addr, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, err := l.pools.get(pool)
	if err != nil {
		return netip.Addr{}, err
	}
	for addr := range l.oldest[owner].ring {
		if p.Contains(addr) {
			return addr, nil
		}
	}
	addr, err := p.Allocate()
	if err != nil {
		return netip.Addr{}, fmt.Errorf("pool %q: %w", pool, err)
	}
	l.add(Record[Owner]{owner, addr})
	return addr, nil
}

// Hold gives owner a chosen address, which need not be in any pool. Holding it
// again changes nothing. If it has another owner, the error is a [*ConflictError].
func (l *Ledger[Owner]) Hold(owner Owner, addr netip.Addr) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hold(Record[Owner]{owner, addr})
}

// Restore holds each record in turn, before any other call gets in between. It
// goes on after a failure and returns an error for each record that it skipped,
// in order, or nil. Of two records for one address the first wins, so pass the
// oldest first. Pools may be set before or after.
func (l *Ledger[Owner]) Restore(records ...Record[Owner]) (skipped []error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.init(len(records))
	for _, r := range records {
		if err := l.hold(r); err != nil {
			skipped = append(skipped, err)
		}
	}
	return skipped
}

// Release frees all that owner holds, and returns it in the order it was taken.
func (l *Ledger[Owner]) Release(owner Owner) []netip.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	addrs := slices.Collect(l.oldest[owner].ring)
	delete(l.oldest, owner)
	for _, addr := range addrs {
		l.free(addr)
	}
	return addrs
}

// ReleaseAddr frees one of owner's addresses. It fails with [ErrNotAllocated]
// unless owner holds it, so a late call cannot free what has a new owner.
func (l *Ledger[Owner]) ReleaseAddr(owner Owner, addr netip.Addr) error {
	if err := checkAddr(addr); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	h := l.byAddr[addr.Unmap()]
	if h == nil || h.Owner != owner {
		return fmt.Errorf("%s is %w to %v", addr, ErrNotAllocated, owner)
	}
	h.prev.next, h.next.prev = h.next, h.prev
	if h.next == h {
		delete(l.oldest, owner)
	} else if l.oldest[owner] == h {
		l.oldest[owner] = h.next
	}
	l.free(h.Addr)
	return nil
}

// Holder returns the owner of addr, if it has one.
func (l *Ledger[Owner]) Holder(addr netip.Addr) (owner Owner, ok bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if h := l.byAddr[addr.Unmap()]; h != nil && addr.Zone() == "" {
		return h.Owner, true
	}
	return owner, false
}

// Addrs returns what owner holds, in the order it was taken.
func (l *Ledger[Owner]) Addrs(owner Owner) []netip.Addr {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Collect(l.oldest[owner].ring)
}

// Usage returns how many addresses a pool has and how many of them are free, or
// [ErrUnknownPool]. The IPv4-mapped addresses of an IPv6 pool are never free.
func (l *Ledger[Owner]) Usage(pool string) (size, free *big.Int, err error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	p, err := l.pools.get(pool)
	if err != nil {
		return nil, nil, err
	}
	return p.Size(), p.Free(), nil
}

func (l *Ledger[Owner]) init(capacity int) {
	if len(l.byAddr) == 0 && (capacity > 0 || l.byAddr == nil) {
		l.byAddr = make(map[netip.Addr]*holding[Owner], capacity)
		l.oldest = make(map[Owner]*holding[Owner], capacity)
	}
}

func (l *Ledger[Owner]) hold(r Record[Owner]) error {
	if err := checkAddr(r.Addr); err != nil {
		return fmt.Errorf("owner %v: %w", r.Owner, err)
	}
	r.Addr = r.Addr.Unmap()
	if h := l.byAddr[r.Addr]; h == nil {
		l.add(r)
	} else if h.Owner != r.Owner {
		return &ConflictError[Owner]{Addr: r.Addr, Holder: h.Owner, Refused: r.Owner}
	}
	return nil
}

// add records an address that has no owner.
func (l *Ledger[Owner]) add(r Record[Owner]) {
	l.init(0)
	h := &holding[Owner]{Record: r}
	if oldest := l.oldest[r.Owner]; oldest != nil {
		h.prev, h.next = oldest.prev, oldest
	} else {
		h.prev, h.next, l.oldest[r.Owner] = h, h, h
	}
	h.prev.next, h.next.prev = h, h
	l.byAddr[r.Addr] = h
	l.pools.mark(r.Addr, false)
}

func (l *Ledger[Owner]) free(addr netip.Addr) {
	delete(l.byAddr, addr)
	l.pools.mark(addr, true)
}

// ring yields the addresses of h's ring, from h on. A nil h has none.
func (h *holding[Owner]) ring(yield func(netip.Addr) bool) {
	for at := h; at != nil && yield(at.Addr) && at.next != h; {
		at = at.next
	}
}
