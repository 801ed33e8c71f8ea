package ipam

import "math/big"

// span is the numbers from first to last. Both are included, so that a span can
// end at the top of the address space.
type span struct{ first, last uint128 }

// block returns the aligned span of 2^order numbers around n.
func block(n uint128, order uint) span { return span{n.floor(order), n.ceil(order)} }

// count wraps to zero for all of IPv6; size is exact.
func (s span) count() uint128 { return s.last.sub(s.first).next() }

func (s span) size() *big.Int { return s.last.sub(s.first).plusOne() }

// order returns the order of the smallest aligned block around s.
func (s span) order() uint { return s.first.xor(s.last).bitLen() }

func (s span) startsWithBlock(order uint) bool {
	return s.first.floor(order) == s.first && !s.last.less(s.first.ceil(order))
}

func (s span) enclosingBlock() span { return block(s.first, s.order()) }

// spans is sorted, and no two of its elements overlap.
type spans []span

// hull returns the smallest span around ss, which must not be empty.
func (ss spans) hull() span { return span{ss[0].first, ss[len(ss)-1].last} }

// find returns the index of the element that contains all of s, if one does.
func (ss spans) find(s span) (int, bool) {
	i := ss.search(s.first)
	return i, i < len(ss) && ss[i].has(s.first) && ss[i].has(s.last)
}

// overlaps reports whether an element has any number of s.
func (ss spans) overlaps(s span) bool {
	return len(ss) > 0 && ss[ss.search(s.last)].overlaps(s)
}

func (s span) overlaps(other span) bool {
	return !s.last.less(other.first) && !other.last.less(s.first)
}

func (s span) has(n uint128) bool { return !n.less(s.first) && !s.last.less(n) }

// search returns the index of the last element that starts at or below n, or zero.
func (ss spans) search(n uint128) int {
	// This is on the path of every release, where the comparison callback of
	// slices.BinarySearchFunc would cost more than the search.
	i, end := 0, len(ss)
	for end-i > 1 {
		if mid := (i + end) >> 1; n.less(ss[mid].first) {
			end = mid
		} else {
			i = mid
		}
	}
	return i
}
