package ipam

import "math/bits"

// lowestRun returns the lowest span of n members, for n of at least one.
func (t *tree) lowestRun(n uint64) (span, bool) {
	t.front = nil
	s := runSearch{want: n}
	ok := s.visit(t.root)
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
	return !length.less(from64(s.want))
}

// extendEnds shows the members in a row at the two ends of n.
func (s *runSearch) extendEnds(n node, head, tail uint64) bool {
	end := n.last().next()
	return s.extend(n.first, n.first.add(from64(head))) || s.extend(end.sub(from64(tail)), end)
}

func (s *runSearch) visit(n node) bool {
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
	if n.mixed() != 0 { // so it has a gap, and head and tail are apart
		gap, _ := n.seek(n.first, false)
		n.run, n.head, n.tail = s.want, gap.sub(n.first).lo, 0
		if s.end() == n.last().next() {
			n.tail = s.length
		}
	}
	return false
}

// visitSlots shows width full slots from slot i on, or the mixed slot i.
func (s *runSearch) visitSlots(n node, i, width uint) bool {
	if !has(n.mixed(), i) {
		first, last := n.slotStart(i), n.slotStart(i+width-1).ceil(n.level())
		// In two steps, since all of IPv6 would end where it starts.
		return s.extend(first, last) || s.extend(last, last.next())
	}
	child := n.child(i)
	if !has(n.in, i) {
		return s.visit(child)
	}
	first := n.slotStart(i)
	return s.extend(first, child.first) || s.visit(child) || s.extend(child.last().next(), first.ceil(n.level()).next())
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
