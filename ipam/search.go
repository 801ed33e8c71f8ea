package ipam

import "iter"

// misses remembers what a search failed to find below a branch, so that later
// searches step over it. An edit clears it along its path, which is cheaper than
// keeping exact figures up to date.
type misses struct {
	run        uint64 // unless zero, there is no run this long
	head, tail uint64 // with run: the members in a row at each end
	order      uint8  // unless zero, there is no block of 2^order members
}

// forget drops what an edit may have made untrue. Removing makes no new block.
func (m *misses) forget(added bool) {
	m.run = 0
	if added {
		m.order = 0
	}
}

// seek returns the lowest number of s that is in the set, or that is not. The
// span must be within the tree's bounds.
func (t *tree) seek(s span, in bool) (uint128, bool) {
	k, ok := t.root.seek(s.first, in)
	return k, ok && !s.last.less(k)
}

// all reports whether every number of s is in the set, or whether none is.
func (t *tree) all(s span, in bool) bool {
	_, found := t.seek(s, !in)
	return !found
}

// seek starts at from, which n must cover.
func (n node) seek(from uint128, in bool) (uint128, bool) {
	wanted := n.in
	if !in {
		wanted = ^wanted
	}
	if n.level() == levelOf(127) {
		wanted &= 0b1111 // the other slots would lie beyond 2^128
	}
	start := slotOf(from, n.level())
	for slots := (wanted | n.mixed()) >> start << start; slots != 0; slots &= slots - 1 {
		i := lowestSlot(slots)
		if i != start {
			from = n.slotStart(i)
		}
		if !has(n.mixed(), i) {
			return from, true
		}
		child, around := n.child(i), has(wanted, i)
		if around && !child.covers(from) {
			return from, true
		}
		if from.less(child.first) {
			from = child.first
		}
		if child.covers(from) {
			if k, ok := child.seek(from, in); ok {
				return k, true
			}
		}
		if last := child.last(); around && last != from.ceil(n.level()) {
			return last.next(), true
		}
	}
	return uint128{}, false
}

// stretches yields, in order, the longest spans inside within that are in the
// set, or that are not. The loop's body may edit the tree.
func (t *tree) stretches(within span, in bool) iter.Seq[span] {
	return func(yield func(span) bool) {
		for rest := within; ; {
			first, ok := t.seek(rest, in)
			if !ok {
				return
			}
			end, ok := t.seek(span{first, rest.last}, !in)
			if !ok {
				yield(span{first, rest.last})
				return
			}
			if !yield(span{first, end.prev()}) {
				return
			}
			rest.first = end
		}
	}
}

// multiples[j] has every slot whose index is a multiple of 2^j.
var multiples = [slotBits + 1]uint64{
	allSlots, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1,
}

// blockStarts returns the slots at which 2^order aligned slots begin.
func blockStarts(slots uint64, order uint) uint64 {
	for j := range order {
		slots &= slots >> (1 << j & 63)
	}
	return slots & multiples[order]
}

// lowestBlock returns the start of the lowest aligned block of 2^order members.
func (n node) lowestBlock(order uint) (uint128, bool) {
	level := n.level()
	if order > level+slotBits {
		return uint128{}, false
	}
	if order >= level {
		if starts := blockStarts(n.in&^n.mixed(), order-level); starts != 0 {
			return n.slotStart(lowestSlot(starts)), true
		}
		return uint128{}, false
	}
	if n.order != 0 && uint(n.order) <= order {
		return uint128{}, false
	}
	for slots := n.in | n.mixedSlots; slots != 0; slots &= slots - 1 {
		i := lowestSlot(slots)
		if !has(n.mixedSlots, i) {
			return n.slotStart(i), true
		}
		if n.words != nil && blockStarts(n.words[i&63], order) == 0 {
			continue // the common case, without the cost of a call
		}
		child, around := n.child(i), has(n.in, i)
		if around && n.slotStart(i).ceil(order).less(child.first) {
			return n.slotStart(i), true
		}
		if k, ok := child.lowestBlock(order); ok {
			return k, true
		}
		if around {
			if last := child.last().ceil(order); last != last.ceil(level) {
				return last.next(), true
			}
		}
	}
	n.order = uint8(order)
	return uint128{}, false
}
