package ipam

import (
	"math/bits"
	"net/netip"
)

// minLoad is the length from which it pays to put a list in order first.
const minLoad = 256

// load is the fast way to remove a long list from p.free. It reports false, with
// nothing changed, if the list is short or any address is refused: finding out
// which one comes first is left to the slow way.
func (p *Pool) load(addrs []netip.Addr) bool {
	if len(addrs) < minLoad || len(p.spans) == 0 {
		return false
	}
	hull := p.spans.hull()
	if hull.last.sub(hull.first).shr(slotBits).less(from64(uint64(len(addrs)))) {
		return p.loadDense(addrs, hull)
	}
	return p.loadSparse(addrs, hull)
}

// loadDense collects addrs in a plain bitmap, and removes them 64 at a time.
func (p *Pool) loadDense(addrs []netip.Addr, hull span) bool {
	base := hull.first.floor(slotBits)
	words := make([]uint64, hull.last.sub(base).lo>>slotBits+1)
	for _, addr := range addrs {
		n, ok := p.family.number(addr)
		if !ok || !hull.has(n) {
			return false
		}
		words[(n.lo-base.lo)>>slotBits] |= 1 << (n.lo & 63)
	}
	distinct := 0
	for _, word := range words {
		distinct += bits.OnesCount64(word)
	}
	return distinct == len(addrs) && removeAll(len(words), func(i int, add bool) bool {
		return words[i] == 0 || p.free.edit(base.add(from64(uint64(i)<<slotBits)), 0, words[i], add)
	})
}

// loadSparse sorts addrs into buckets by their leading bits, so that each edit
// finds its path in the processor's cache.
func (p *Pool) loadSparse(addrs []netip.Addr, hull span) bool {
	bucketBits := min(uint(bits.Len(uint(len(addrs)))), hull.order(), 16)
	shift := hull.order() - bucketBits
	bucket := func(n uint128) uint64 { return ^n.shr(shift).lo & (1<<bucketBits - 1) } // highest first, like children
	ends := make([]int, 1<<bucketBits)
	for _, addr := range addrs {
		n, ok := p.family.number(addr)
		if !ok || !hull.has(n) {
			return false
		}
		ends[bucket(n)]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	sorted := make([]uint128, len(addrs))
	for _, addr := range addrs {
		n, _ := p.family.number(addr)
		end := &ends[bucket(n)]
		*end--
		sorted[*end] = n
	}
	return removeAll(len(sorted), func(i int, add bool) bool { return p.free.moveOne(sorted[i], add) })
}

// removeAll makes n removals, and adds back those it made if one is refused.
func removeAll(n int, move func(i int, add bool) bool) bool {
	for i := range n {
		if !move(i, false) {
			for j := range i {
				move(j, true)
			}
			return false
		}
	}
	return true
}
