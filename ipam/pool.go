package ipam

import (
	"fmt"
	"iter"
	"math/big"
	"net/netip"

	"go4.org/netipx"
)

// Pool hands out the addresses of one family, lowest first. Its memory follows
// how scattered the addresses in use are, not how many the pool has.
//
// A Pool takes no lock: a call that takes or frees addresses must not run beside
// any other. Guard it with your own, or use a [Ledger]. It must not be copied.
// The zero value has no addresses.
type Pool struct {
	space
	free tree
	used uint128 // wraps to zero when all of ::/0 is in use
}

// NewPool returns a pool of exactly the given addresses, all free. A nil set is
// an error, as is one with both families; an empty one gives an exhausted pool.
func NewPool(addrs *netipx.IPSet) (*Pool, error) {
	s, err := spaceOf(addrs)
	if err != nil {
		return nil, err
	}
	return newPool(s), nil
}

func newPool(s space) *Pool { return &Pool{space: s, free: treeOf(s.spans)} }

// Allocate takes the lowest free address, or fails with [ErrExhausted].
func (p *Pool) Allocate() (netip.Addr, error) {
	n, ok := p.free.takeLowest()
	if !ok {
		return netip.Addr{}, fmt.Errorf("%w: no free address in %s", ErrExhausted, p.describe())
	}
	p.used = p.used.next()
	return p.family.addr(n), nil
}

// mark frees or takes one of the pool's addresses, unless it is so already.
func (p *Pool) mark(n uint128, free bool) bool {
	if !p.free.moveOne(n, free) {
		return false
	}
	if free {
		p.used = p.used.prev()
	} else {
		p.used = p.used.next()
	}
	return true
}

// Reserve takes the given addresses: all of them, or none if it fails. The error
// names the first that is in use or repeated ([ErrAllocated]), is not the pool's
// ([ErrOutsidePool]) or is invalid. One call is the fastest way to load a pool.
func (p *Pool) Reserve(addrs ...netip.Addr) error {
	if p.load(addrs) {
		p.used = p.used.add(from64(uint64(len(addrs))))
		return nil
	}
	for i, addr := range addrs {
		if n, ok := p.locate(addr); !ok || !p.mark(n, false) {
			for _, taken := range addrs[:i] {
				n, _ := p.family.number(taken)
				p.mark(n, true)
			}
			return p.refuse(addr, ErrAllocated)
		}
	}
	return nil
}

// Release frees an address, however it was taken. It fails with
// [ErrNotAllocated] or [ErrOutsidePool].
func (p *Pool) Release(addr netip.Addr) error {
	if n, ok := p.locate(addr); !ok || !p.free.moveOne(n, true) {
		return p.refuse(addr, ErrNotAllocated)
	}
	p.used = p.used.prev()
	return nil
}

// refuse returns the error for addr: state, unless there is a deeper cause.
func (p *Pool) refuse(addr netip.Addr, state error) error {
	if err := checkAddr(addr); err != nil {
		return err
	}
	if !p.Contains(addr) {
		return p.outside(addr)
	}
	return fmt.Errorf("%s is %w", addr, state)
}

// AllocateRange takes the lowest n consecutive free addresses, or fails with
// [ErrExhausted]. The run need not be aligned, and never spans an exclusion.
func (p *Pool) AllocateRange(n int) (netipx.IPRange, error) {
	if n < 1 {
		return netipx.IPRange{}, fmt.Errorf("cannot allocate %d addresses: the count must be at least 1", n)
	}
	s, ok := p.free.lowestRun(uint64(n))
	if !ok {
		return netipx.IPRange{}, fmt.Errorf("%w: no %d consecutive free addresses in %s", ErrExhausted, n, p.describe())
	}
	p.take(s)
	return p.family.ipRange(s), nil
}

func (p *Pool) take(s span) {
	p.free.moveSpan(s, false)
	p.used = p.used.add(s.count())
}

// ReserveRange takes all of r, or fails with [ErrAllocated] or [ErrOutsidePool].
// A long range takes no longer than a short one.
func (p *Pool) ReserveRange(r netipx.IPRange) error {
	s, err := p.locateRange(r)
	if err != nil {
		return err
	}
	if n, found := p.free.seek(s, false); found {
		return fmt.Errorf("range %s: %s is %w", r, p.family.addr(n), ErrAllocated)
	}
	p.take(s)
	return nil
}

// ReleaseRange frees all of r, however it was taken, or fails with
// [ErrNotAllocated] or [ErrOutsidePool].
func (p *Pool) ReleaseRange(r netipx.IPRange) error {
	s, err := p.locateRange(r)
	if err != nil {
		return err
	}
	if n, found := p.free.seek(s, true); found {
		return fmt.Errorf("range %s: %s is %w", r, p.family.addr(n), ErrNotAllocated)
	}
	p.free.moveSpan(s, true)
	p.used = p.used.sub(s.count())
	return nil
}

// Contains reports whether addr is one of the pool's addresses, free or not.
func (p *Pool) Contains(addr netip.Addr) bool {
	_, ok := p.locate(addr)
	return ok
}

// IsFree reports whether addr is in the pool and not in use.
func (p *Pool) IsFree(addr netip.Addr) bool {
	n, ok := p.locate(addr)
	return ok && p.free.all(span{n, n}, true)
}

// Size returns the number of addresses in the pool, free or not.
func (p *Pool) Size() *big.Int { return p.size() }

// Free returns the number of free addresses.
func (p *Pool) Free() *big.Int {
	if p.free.empty() {
		return new(big.Int)
	}
	return p.count.sub(p.used).prev().plusOne()
}

// FreeRanges yields the free addresses in order, as ranges that are as long as
// possible. The loop's body may change the pool.
func (p *Pool) FreeRanges() iter.Seq[netipx.IPRange] { return p.ranges(true) }

// UsedRanges is like [Pool.FreeRanges] for the addresses in use.
func (p *Pool) UsedRanges() iter.Seq[netipx.IPRange] { return p.ranges(false) }

func (p *Pool) ranges(free bool) iter.Seq[netipx.IPRange] {
	return func(yield func(netipx.IPRange) bool) {
		for _, within := range p.spans {
			for s := range p.free.stretches(within, free) {
				if !yield(p.family.ipRange(s)) {
					return
				}
			}
		}
	}
}
