package ipam_test

import (
	"math/rand/v2"
	"net/netip"
	"testing"

	"go4.org/netipx"
)

// arenas are where the random tests play: both families, both ends of each
// address space, and sizes from one word of the bitmap to everything.
var arenas = []string{
	"0.0.0.0/22", "10.0.0.0/26", "10.0.0.0/18", "255.255.224.0/19", "0.0.0.0/0",
	"::/115", "2001:db8::/104", "2001:db8::/60", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:e000/115", "8000::/1", "::/0",
}

// forEachArena runs test for several seeds in each arena.
func forEachArena(t *testing.T, test func(*testing.T, *dice)) {
	for _, arena := range arenas {
		t.Run(arena, func(t *testing.T) {
			for seed := range uint64(8) {
				t.Logf("seed %d", seed)
				test(t, &dice{Rand: rand.New(rand.NewPCG(seed, 7)), arena: prefix(arena)})
			}
		})
	}
}

// dice draws values in an arena. Uniform draws from IPv6 would never meet, so it
// stays near earlier values and near the edges of aligned blocks.
type dice struct {
	*rand.Rand
	arena netip.Prefix
	seen  []netip.Addr
}

func pick[T any](d *dice, list []T) T { return list[d.IntN(len(list))] }

// bits returns a prefix length that fits the arena, more often a long one.
func (d *dice) bits() int {
	room := d.arena.Addr().BitLen() - d.arena.Bits()
	return d.arena.Addr().BitLen() - d.IntN(1+min(room, pick(d, []int{3, 8, 14, room})))
}

// near changes the low bits of a.
func (d *dice) near(a netip.Addr) netip.Addr {
	around := netip.PrefixFrom(a, d.bits()).Masked()
	switch d.IntN(4) {
	case 0:
		return around.Addr()
	case 1:
		return netipx.PrefixLastIP(around)
	}
	b := around.Addr().AsSlice()
	for i := around.Bits(); i < a.BitLen(); i++ {
		b[i/8] |= byte(d.IntN(2)) << (7 - i%8)
	}
	a, _ = netip.AddrFromSlice(b)
	return a
}

func (d *dice) addr() netip.Addr {
	if d.seen == nil {
		d.seen = []netip.Addr{d.arena.Addr(), netipx.PrefixLastIP(d.arena)}
	}
	a := d.near(pick(d, d.seen))
	if a.Is4In6() { // has tests of its own
		return d.addr()
	}
	d.seen = append(d.seen, a)
	return a
}

func (d *dice) prefix() netip.Prefix { return netip.PrefixFrom(d.addr(), d.bits()).Masked() }

func (d *dice) ipRange() netipx.IPRange {
	a := d.addr()
	b := d.near(a)
	if b.Less(a) {
		a, b = b, a
	}
	return netipx.IPRangeFrom(a, b)
}

// set returns the whole arena or some ranges of it, less some others.
func (d *dice) set() *netipx.IPSet {
	var b netipx.IPSetBuilder
	if d.IntN(2) == 0 {
		b.AddPrefix(d.arena)
	}
	for range 1 + d.IntN(12) {
		b.AddRange(d.ipRange())
	}
	for range d.IntN(4) {
		b.RemoveRange(d.ipRange())
	}
	return must(b.IPSet())
}
