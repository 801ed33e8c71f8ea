package ipam

import (
	"math"
	"math/bits"
)

const (
	slotBits = 6 // a node has 2^slotBits slots
	allSlots = math.MaxUint64

	// maxLooseWords is how many children a branch just above the bottom has before
	// it switches to words. Any fewer would waste memory on scattered addresses.
	maxLooseWords = 8
)

// node is one block of a [tree]. Without a branch it is at the bottom, where it
// is simply a word of the bitmap.
type node struct {
	first uint128 // the lowest number covered
	in    uint64  // the slots that are in the set, apart from what a child covers
	*branch
}

type branch struct {
	mixedSlots uint64 // the slots that have a child
	children   []node // highest slot first, since the lowest comes and goes most

	// Just above the bottom, a branch with many children keeps only their bits,
	// by slot. That is a quarter of the size, and nothing has to shift.
	words *[64]uint64

	misses
	slotOrder uint8 // a slot has 2^slotOrder numbers
}

// level returns the order of n's slots, a multiple of slotBits.
func (n node) level() uint {
	if n.branch == nil {
		return 0
	}
	return uint(n.slotOrder)
}

// mixed returns the slots that are partly in the set.
func (n node) mixed() uint64 {
	if n.branch == nil {
		return 0
	}
	return n.mixedSlots
}

func (n node) covers(k uint128) bool    { return k.floor(n.level()+slotBits) == n.first }
func (n node) last() uint128            { return n.first.ceil(n.level() + slotBits) }
func (n node) slotStart(i uint) uint128 { return n.first.or(from64(uint64(i)).shl(n.level())) }

// fills reports whether child covers the whole of its slot.
func (b *branch) fills(child *node) bool { return child.level()+slotBits == uint(b.slotOrder) }

// plain reports whether n has at most one child, and all its other slots agree.
func (n *node) plain() bool {
	mixed := n.mixed()
	return mixed&(mixed-1) == 0 && (n.in&^mixed == 0 || n.in|mixed == allSlots)
}

// child returns a copy of the child of the mixed slot i.
func (n node) child(i uint) node {
	if n.words != nil {
		return node{first: n.first.or(from64(uint64(i) << slotBits)), in: n.words[i&63]}
	}
	return n.children[n.rank(i)]
}

// pop removes the lowest member of a node at the bottom, which must have one.
func (n *node) pop() uint128 {
	k := uint128{n.first.hi, n.first.lo | uint64(lowestSlot(n.in))}
	n.in &= n.in - 1
	return k
}

// rank returns the place in b.children for the child of slot i.
func (b *branch) rank(i uint) int { return bits.OnesCount64(b.mixedSlots >> (i & 63) >> 1) }

func (b *branch) adopt(i uint, child node) {
	if cap(b.children) == 0 {
		b.children = make([]node, 0, 2) // a fork has two
	}
	b.children = append(b.children, child)
	if b.mixedSlots<<(^i&63) != 0 { // lower slots have to make way
		rank := b.rank(i)
		copy(b.children[rank+1:], b.children[rank:])
		b.children[rank] = child
	}
	b.mixedSlots |= 1 << (i & 63)
}

func (b *branch) disown(i uint, rank int) {
	last := len(b.children) - 1
	if rank < last {
		copy(b.children[rank:], b.children[rank+1:])
	}
	b.children[last].branch = nil
	b.children = b.children[:last]
	b.mixedSlots &^= 1 << (i & 63)
}

// word returns the bits of slot i, in a node that has words. It uses masks and
// no "if", because a processor cannot predict whether a slot is mixed.
func (n *node) word(i uint) uint64 {
	mixed := spread(n.mixedSlots, i)
	return n.words[i&63]&mixed | spread(n.in, i)&^mixed
}

func (n *node) setWord(i uint, word uint64) {
	var mixed uint64
	if !uniform(word) {
		mixed = allSlots
	}
	n.words[i&63], n.mixedSlots, n.in = word, withSlot(n.mixedSlots, i, mixed), withSlot(n.in, i, word)
}

// slotOf returns the slot that has k, in a node of the given level.
func slotOf(k uint128, level uint) uint { return uint(k.shr(level).lo & 63) }

// levelOf returns the level of the nodes that tell numbers apart by the given bit.
func levelOf(bit uint) uint { return bit / slotBits * slotBits }

// The functions below work on a mask with one bit for each slot. Here and above,
// "& 63" changes no result, but saves the compiler a range check.

func has(slots uint64, i uint) bool { return slots>>(i&63)&1 != 0 }
func uniform(slots uint64) bool     { return slots+1 <= 1 }
func lowestSlot(slots uint64) uint  { return uint(bits.TrailingZeros64(slots)) }

// spread returns bit i of slots in all 64 places.
func spread(slots uint64, i uint) uint64 { return -(slots >> (i & 63) & 1) }

// withSlot returns slots with bit i taken from other.
func withSlot(slots uint64, i uint, other uint64) uint64 { return slots ^ (slots^other)&(1<<(i&63)) }
