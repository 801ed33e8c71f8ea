package ipam

import (
	"math"
	"math/bits"
	"slices"
)

// tree is a set of 128-bit numbers. Every allocator here keeps its free
// addresses in one. The zero value is empty and has no room for members.
//
// Think of a bitmap with a bit for each address, folded 64 to 1 again and again.
// A node divides an aligned block of numbers into 64 equal slots and has one bit
// for each: all of the slot is in the set, or none of it is. At the bottom a
// slot is one number. Only a slot that is partly in the set has a child node to
// tell the details, so a full or an empty stretch costs nothing, however long.
//
// A child covers just the part of its slot where the details are, and the
// slot's own bit speaks for the rest. That skips the levels between them: one
// address taken from an IPv6 /64 is one small node, not a chain of ten.
//
// Every edit drops the nodes that no longer tell anything. A slot with a child
// therefore has both members and gaps, and the lowest member is always under the
// first slot that has its bit set or has a child.
type tree struct {
	root node // covers every possible member, and is never dropped

	// finger is the node that the last edit changed, or nil if that is gone.
	// Edits tend to come side by side, and then need no walk from the root.
	finger *node

	// No free block of 2^lowOrder or more numbers starts below low.
	low      uint128
	lowOrder uint

	spare []*branch // for reuse, so that steady churn allocates nothing
}

const (
	slotBits = 6 // a node has 2^slotBits slots
	allSlots = math.MaxUint64
	maxSpare = 256 // enough for churn across a million adjacent addresses
)

type node struct {
	first   uint128 // the lowest number covered
	in      uint64  // the slots that are in the set, apart from what a child covers
	*branch         // nil at the bottom
}

type branch struct {
	slotOrder uint8  // a slot has 2^slotOrder numbers
	parents   uint64 // the slots that have a child
	children  []node // highest slot first, since the lowest comes and goes most
	misses
}

// level returns the order of n's slots.
func (n *node) level() uint {
	if n.branch == nil {
		return 0
	}
	return uint(n.slotOrder)
}

// mixed returns the slots that are partly in the set.
func (n *node) mixed() uint64 {
	if n.branch == nil {
		return 0
	}
	return n.parents
}

func (n *node) last() uint128            { return n.first.ceil(n.level() + slotBits) }
func (n *node) covers(k uint128) bool    { return k.floor(n.level()+slotBits) == n.first }
func (n *node) slotStart(i uint) uint128 { return n.first.or(from64(uint64(i)).shl(n.level())) }

// rank returns the place in b.children for the child of slot i.
func (b *branch) rank(i uint) int    { return bits.OnesCount64(b.parents >> (i & 63) >> 1) }
func (b *branch) child(i uint) *node { return &b.children[b.rank(i)] }

// slotOf returns the slot that has k, in a node of the given level.
func slotOf(k uint128, level uint) uint { return uint(k.shr(level).lo & 63) }

// levelOf returns the level of the nodes that tell numbers apart by the given bit.
func levelOf(bit uint) uint { return bit / slotBits * slotBits }

// spread returns bit i of slots in all 64 places.
func spread(slots uint64, i uint) uint64 { return -(slots >> (i & 63) & 1) }

func lowestSlot(slots uint64) uint { return uint(bits.TrailingZeros64(slots)) }

// newTree returns an empty tree with room for the numbers in bounds.
func newTree(bounds span) tree {
	var t tree
	t.root = t.newNode(bounds.first, levelOf(max(bounds.order(), slotBits+1)-1), 0)
	return t
}

// treeOf returns a tree that has the numbers of ss, and room for no others.
func treeOf(ss spans) tree {
	if len(ss) == 0 {
		return tree{}
	}
	t := newTree(ss.hull())
	for _, s := range ss {
		t.moveSpan(s, true)
	}
	t.finger = nil // it may point at the root, which moves with the copy
	return t
}

func (t *tree) empty() bool { return t.root.in|t.root.mixed() == 0 }

func (t *tree) newNode(around uint128, level uint, in uint64) node {
	n := node{first: around.floor(level + slotBits), in: in}
	if level == 0 {
		return n
	}
	if last := len(t.spare) - 1; last >= 0 {
		n.branch, t.spare[last], t.spare = t.spare[last], nil, t.spare[:last]
	} else {
		n.branch = new(branch)
	}
	n.slotOrder = uint8(level)
	return n
}

func (t *tree) recycle(b *branch) {
	if b != nil && len(t.spare) < maxSpare {
		clear(b.children)
		*b = branch{children: b.children[:0]}
		t.spare = append(t.spare, b)
	}
}

// An edit moves some slots of one node into the set or out of it. The node need
// not exist yet.
type edit struct {
	at    uint128 // the lowest number moved
	level uint
	slots uint64
	add   bool
}

// allowedBy reports whether the edit would change every one of its slots, given
// the slots that are in the set.
func (e *edit) allowedBy(in uint64) bool {
	if e.add {
		in = ^in
	}
	return in&e.slots == e.slots
}

// apply makes the edit, which must be within the tree's bounds. It reports false
// and changes nothing if any of the numbers is already where the edit would put it.
func (t *tree) apply(e *edit) bool {
	if e.add && e.at.less(t.low) {
		t.low = e.at.floor(t.lowOrder)
	}
	// A node that becomes uniform may have to go, which takes its parent.
	if n := t.finger; n != nil && n.level() == e.level && n.covers(e.at) && !uniform(n.in^e.slots) {
		return n.flip(e)
	}
	t.finger = nil
	return t.applyBelow(&t.root, e)
}

func uniform(slots uint64) bool { return slots+1 <= 1 }

func (n *node) flip(e *edit) bool {
	if n.mixed()&e.slots != 0 || !e.allowedBy(n.in) {
		return false
	}
	n.in ^= e.slots
	return true
}

func (t *tree) applyBelow(n *node, e *edit) bool {
	if n.branch != nil {
		n.misses.forget()
	}
	level := n.level()
	if level == e.level {
		t.finger = n
		return n.flip(e)
	}
	i := slotOf(e.at, level)
	around := spread(n.in, i)
	if n.parents>>i&1 == 0 {
		n.adopt(i, t.newNode(e.at, e.level, around))
	} else if child := n.child(i); child.level() < e.level || !child.covers(e.at) {
		// Put a node in between that has room for the child and for the edit.
		fork := t.newNode(e.at, max(e.level, levelOf(e.at.xor(child.first).or(from64(1)).bitLen()-1)), around)
		j := slotOf(child.first, fork.level())
		fork.adopt(j, *child)
		t.prune(&fork, j)
		*child = fork
	}
	ok := t.applyBelow(n.child(i), e)
	t.prune(n, i)
	return ok
}

func (b *branch) adopt(i uint, child node) {
	b.children = slices.Insert(b.children, b.rank(i), child)
	b.parents |= 1 << i
}

// prune drops the child of n's slot i if the slot can do without it.
func (t *tree) prune(n *node, i uint) {
	child := n.child(i)
	if !uniform(child.in) {
		return
	}
	if child.level()+slotBits == n.level() { // the child speaks for the whole slot
		n.in = n.in&^(1<<i) | child.in&(1<<i)
	}
	if child.in != spread(n.in, i) {
		return
	}
	dropped := child.branch
	switch bits.OnesCount64(child.mixed()) {
	case 0:
		n.children = slices.Delete(n.children, n.rank(i), n.rank(i)+1)
		n.parents &^= 1 << i
	case 1:
		*child = child.children[0]
	default:
		return
	}
	t.finger = nil
	t.recycle(dropped)
}

// move adds or removes the aligned block of 2^order numbers that starts at
// first, with the contract of apply.
func (t *tree) move(first uint128, order uint, add bool) bool {
	level := min(levelOf(order), t.root.level())
	slots := uint64(1)<<(1<<(order-level)) - 1
	return t.apply(&edit{first, level, slots << slotOf(first, level), add})
}

// moveSpan adds s, none of which may be in the set, or removes s, all of which
// must be. It takes at most two edits a level.
func (t *tree) moveSpan(s span, add bool) {
	for {
		var level uint
		for up := uint(slotBits); up <= t.root.level() && s.first.floor(up) == s.first && !s.last.less(s.first.ceil(up)); up += slotBits {
			level = up
		}
		last := s.first.ceil(level + slotBits)
		if s.last.less(last) {
			last = s.last.next().floor(level).prev()
		}
		slots := uint64(2)<<slotOf(last, level) - 1<<slotOf(s.first, level)
		t.apply(&edit{s.first, level, slots, add})
		if last == s.last {
			return
		}
		s.first = last.next()
	}
}
