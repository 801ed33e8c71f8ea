package ipam

import (
	"iter"
	"math/bits"
)

// misses remembers what a search failed to find below a branch, so that later
// searches step over it. An edit clears it along its path, which is cheaper than
// keeping exact figures up to date.
type misses struct {
	order      uint8  // unless zero, there is no block of 2^order members
	run        uint64 // unless zero, there is no run this long
	head, tail uint64 // with run: the members in a row at each end
}

func (m *misses) forget() { m.order, m.run = 0, 0 }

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

func (n *node) seek(from uint128, in bool) (uint128, bool) {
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
		if n.mixed()>>i&1 == 0 {
			return from, true
		}
		child, around := n.child(i), wanted>>i&1 != 0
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

// lowestBlock returns the start of the lowest aligned block of 2^order members.
func (t *tree) lowestBlock(order uint) (uint128, bool) {
	n := t.finger
	if n != nil && order == t.lowOrder && order < n.level()+slotBits && n.covers(t.low) {
		if k, ok := n.lowestBlock(order); ok && n.mixed() == 0 {
			t.low = k
			return k, true
		}
	}
	t.finger = nil // its edits would not clear the misses that this search records
	k, ok := t.root.lowestBlock(order)
	if ok {
		t.low, t.lowOrder = k, order
	}
	return k, ok
}

// multiples[j] has every slot whose index is a multiple of 2^j.
var multiples = [slotBits + 1]uint64{
	allSlots, 0x5555555555555555, 0x1111111111111111, 0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1,
}

// runStarts returns the slots at which n slots in a row begin.
func runStarts(slots, n uint64) uint64 {
	for have := uint64(1); have < n && slots != 0; {
		step := min(have, n-have)
		slots &= slots >> step
		have += step
	}
	return slots
}

func (n *node) lowestBlock(order uint) (uint128, bool) {
	level := n.level()
	if order > level+slotBits {
		return uint128{}, false
	}
	if order >= level {
		starts := runStarts(n.in&^n.mixed(), 1<<(order-level)) & multiples[order-level]
		return n.slotStart(lowestSlot(starts)), starts != 0
	}
	if n.order != 0 && uint(n.order) <= order {
		return uint128{}, false
	}
	for slots := n.in | n.parents; slots != 0; slots &= slots - 1 {
		i := lowestSlot(slots)
		if n.parents>>i&1 == 0 {
			return n.slotStart(i), true
		}
		child, around := n.child(i), n.in>>i&1 != 0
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

// lowestRun returns the lowest span of n members, for n of at least one.
func (t *tree) lowestRun(n uint64) (span, bool) {
	t.finger = nil // as in lowestBlock
	s := runSearch{want: n}
	ok := s.visit(&t.root)
	return span{s.first, s.first.add(from64(n - 1))}, ok
}

// runSearch joins the members that it is shown, in rising order, into runs. Its
// methods report whether the current run is long enough.
type runSearch struct {
	want   uint64
	first  uint128 // of the current run
	length uint64
}

func (s *runSearch) end() uint128 { return s.first.add(from64(s.length)) }

// extend shows the members from first up to, but not including, end.
func (s *runSearch) extend(first, end uint128) bool {
	if first == end {
		return false
	}
	if first != s.end() {
		s.first = first
	}
	length := end.sub(s.first)
	s.length = length.lo
	return !length.less(from64(s.want)) || end == s.first // or it wrapped: all of IPv6
}

// extendEnds shows the members in a row at the two ends of n.
func (s *runSearch) extendEnds(n *node, head, tail uint64) bool {
	end := n.last().next()
	return s.extend(n.first, n.first.add(from64(head))) || s.extend(end.sub(from64(tail)), end)
}

func (s *runSearch) visit(n *node) bool {
	if n.branch == nil && n.in != allSlots && runStarts(n.in, s.want) == 0 {
		return s.extendEnds(n, uint64(bits.TrailingZeros64(^n.in)), uint64(bits.LeadingZeros64(^n.in)))
	}
	if n.branch != nil && n.run != 0 && n.run <= s.want {
		return s.extendEnds(n, n.head, n.tail)
	}
	for slots := n.in | n.mixed(); slots != 0; {
		i := lowestSlot(slots)
		width := max(1, lowestSlot(^(n.in &^ n.mixed() >> i)))
		slots &^= 1<<(i+width) - 1
		if s.visitSlots(n, i, width) {
			return true
		}
	}
	if n.mixed() != 0 {
		gap, _ := n.seek(n.first, false)
		n.run, n.head, n.tail = s.want, gap.sub(n.first).lo, 0
		if s.end() == n.last().next() {
			n.tail = s.length
		}
	}
	return false
}

// visitSlots shows width full slots from slot i on, or the mixed slot i.
func (s *runSearch) visitSlots(n *node, i, width uint) bool {
	if n.mixed()>>i&1 == 0 {
		first, last := n.slotStart(i), n.slotStart(i+width-1).ceil(n.level())
		return s.extend(first, last) || s.extend(last, last.next())
	}
	child := n.child(i)
	if n.in>>i&1 == 0 {
		return s.visit(child)
	}
	first := n.slotStart(i)
	return s.extend(first, child.first) || s.visit(child) || s.extend(child.last().next(), first.ceil(n.level()).next())
}
