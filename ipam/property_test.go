package ipam_test

import (
	"math"
	"math/big"
	"net/netip"
	"slices"
	"testing"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

// poolModel is a Pool made of two netipx sets.
type poolModel struct{ all, free *netipx.IPSet }

func (m *poolModel) allocate(n int) (netipx.IPRange, error) {
	for _, r := range m.free.Ranges() {
		if count(r).Cmp(big.NewInt(int64(n))) >= 0 {
			last := new(big.Int).Add(number(r.From()), big.NewInt(int64(n-1)))
			to, _ := netip.AddrFromSlice(last.FillBytes(r.From().AsSlice()))
			run := netipx.IPRangeFrom(r.From(), to)
			return run, m.reserve(run)
		}
	}
	return netipx.IPRange{}, ipam.ErrExhausted
}

func (m *poolModel) reserve(ranges ...netipx.IPRange) error {
	free := m.free
	for _, r := range ranges {
		if !m.all.ContainsRange(r) {
			return ipam.ErrOutsidePool
		}
		if !free.ContainsRange(r) {
			return ipam.ErrAllocated
		}
		free = without(free, r)
	}
	m.free = free
	return nil
}

func (m *poolModel) release(r netipx.IPRange) error {
	if !m.all.ContainsRange(r) {
		return ipam.ErrOutsidePool
	}
	if m.free.OverlapsRange(r) {
		return ipam.ErrNotAllocated
	}
	m.free = with(m.free, r)
	return nil
}

func TestPoolAgreesWithSets(t *testing.T) {
	forEachArena(t, func(t *testing.T, d *dice) {
		set := d.set()
		pool, model := must(ipam.NewPool(set)), &poolModel{set, set}
		taken := []netipx.IPRange{d.ipRange()}
		for step := range 400 {
			switch d.IntN(9) {
			case 0:
				for range 1 + d.IntN(4) {
					got, err := pool.Allocate()
					want, wantErr := model.allocate(1)
					is(t, "Allocate", err, wantErr)
					equal(t, "Allocate", got, want.From())
					if err == nil {
						taken = append(taken, want)
					}
				}
			case 1, 2:
				n := 1 + d.IntN(pick(d, []int{4, 70, 300, 9000, math.MaxInt}))
				got, err := pool.AllocateRange(n)
				want, wantErr := model.allocate(n)
				is(t, "AllocateRange", err, wantErr)
				equal(t, "AllocateRange", got, want)
				if err == nil {
					taken = append(taken, want)
				}
			case 3:
				a, b := d.addr(), d.addr()
				is(t, "Reserve", pool.Reserve(a, b), model.reserve(only(a), only(b)))
				taken = append(taken, only(a), only(b))
			case 4:
				r := d.ipRange()
				is(t, "ReserveRange", pool.ReserveRange(r), model.reserve(r))
				taken = append(taken, r)
			case 5:
				a := d.near(pick(d, taken).To())
				is(t, "Release", pool.Release(a), model.release(only(a)))
			case 6, 7:
				r := pick(d, []netipx.IPRange{d.ipRange(), pick(d, taken), taken[len(taken)-1]})
				is(t, "ReleaseRange", pool.ReleaseRange(r), model.release(r))
			case 8:
				a := d.addr()
				equal(t, "IsFree", pool.IsFree(a), model.free.Contains(a))
				equal(t, "Contains", pool.Contains(a), set.Contains(a))
			}
			if step%20 == 19 {
				equal(t, "FreeRanges", slices.Collect(pool.FreeRanges()), model.free.Ranges())
				equal(t, "UsedRanges", slices.Collect(pool.UsedRanges()), without(set, model.free.Ranges()...).Ranges())
				equal(t, "Free", pool.Free(), count(model.free.Ranges()...))
			}
		}
		for r := range pool.UsedRanges() {
			is(t, "ReleaseRange while iterating", pool.ReleaseRange(r), nil)
		}
		equal(t, "FreeRanges at the end", slices.Collect(pool.FreeRanges()), set.Ranges())
		equal(t, "Size", pool.Size(), count(set.Ranges()...))
	})
}

// prefixModel is a PrefixPool made of two sorted lists.
type prefixModel struct{ parents, held []netip.Prefix }

func (m *prefixModel) allocate(bits int) (netip.Prefix, error) {
	for _, parent := range m.parents {
		for p := netip.PrefixFrom(parent.Addr(), bits); inside(p, parent); {
			i := slices.IndexFunc(m.held, p.Overlaps)
			if i < 0 {
				return p, m.reserve(p)
			}
			obstacle := netip.PrefixFrom(p.Addr(), min(bits, m.held[i].Bits()))
			p = netip.PrefixFrom(netipx.PrefixLastIP(obstacle).Next(), bits)
		}
	}
	return netip.Prefix{}, ipam.ErrExhausted
}

func inside(p, parent netip.Prefix) bool {
	return parent.Contains(p.Addr()) && p.Bits() >= parent.Bits()
}

func (m *prefixModel) contains(p netip.Prefix) bool {
	return slices.ContainsFunc(m.parents, func(parent netip.Prefix) bool { return inside(p, parent) })
}

func (m *prefixModel) reserve(prefixes ...netip.Prefix) error {
	held := slices.Clone(m.held)
	for _, p := range prefixes {
		if !m.contains(p) {
			return ipam.ErrOutsidePool
		}
		if slices.ContainsFunc(held, p.Overlaps) {
			return ipam.ErrAllocated
		}
		held = append(held, p)
	}
	m.held = held
	return nil
}

func (m *prefixModel) release(p netip.Prefix) error {
	if !m.contains(p) {
		return ipam.ErrOutsidePool
	}
	i := slices.Index(m.held, p)
	if i < 0 {
		return ipam.ErrNotAllocated
	}
	m.held = slices.Delete(m.held, i, i+1)
	return nil
}

func byAddr(a, b netip.Prefix) int { return a.Addr().Compare(b.Addr()) }

func rangesOf(prefixes []netip.Prefix) (ranges []netipx.IPRange) {
	for _, p := range prefixes {
		ranges = append(ranges, netipx.RangeOfPrefix(p))
	}
	return ranges
}

func TestPrefixPoolAgreesWithLists(t *testing.T) {
	forEachArena(t, func(t *testing.T, d *dice) {
		model := &prefixModel{parents: []netip.Prefix{pick(d, []netip.Prefix{d.arena, d.prefix()})}}
		for range 40 {
			if p := d.prefix(); !slices.ContainsFunc(model.parents, p.Overlaps) {
				model.parents = append(model.parents, p)
			}
		}
		pool := must(ipam.NewPrefixPool(model.parents...))
		slices.SortFunc(model.parents, byAddr)
		bits := d.bits()
		for step := range 400 {
			switch d.IntN(8) {
			case 0, 1, 2:
				bits = pick(d, []int{bits, d.bits()})
				got, err := pool.Allocate(bits)
				want, wantErr := model.allocate(bits)
				is(t, "Allocate", err, wantErr)
				equal(t, "Allocate", got, want)
			case 3:
				a, b := d.prefix(), d.prefix()
				is(t, "Reserve", pool.Reserve(a, b), model.reserve(a, b))
			case 4, 5, 6:
				p := d.prefix()
				if len(model.held) > 0 && d.IntN(4) > 0 {
					p = pick(d, model.held)
				}
				is(t, "Release", pool.Release(p), model.release(p))
			case 7:
				p := d.prefix()
				equal(t, "IsFree", pool.IsFree(p), model.contains(p) && !slices.ContainsFunc(model.held, p.Overlaps))
			}
			if step%20 == 19 {
				equal(t, "Used", slices.Collect(pool.Used()), slices.SortedFunc(slices.Values(model.held), byAddr))
				size := count(rangesOf(model.parents)...)
				equal(t, "Size", pool.Size(), size)
				equal(t, "Free", pool.Free(), size.Sub(size, count(rangesOf(model.held)...)))
			}
		}
		for p := range pool.Used() {
			is(t, "Release while iterating", pool.Release(p), nil)
		}
		is(t, "Reserve of the merged parents", pool.Reserve(model.parents...), nil)
	})
}
