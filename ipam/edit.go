package ipam

// move adds or removes the aligned block of 2^order numbers that starts at
// first, with the contract of edit.
func (t *tree) move(first uint128, order uint, add bool) bool {
	level := min(levelOf(order), t.root.level())
	slots := uint64(1)<<(1<<(order-level)) - 1
	return t.edit(first, level, slots<<slotOf(first, level), add)
}

// moveOne is move for a single number.
func (t *tree) moveOne(k uint128, add bool) bool { return t.edit(k, 0, 1<<(k.lo&63), add) }

// moveSpan adds s, none of which may be in the set, or removes s, all of which
// must be. It takes at most two edits a level.
func (t *tree) moveSpan(s span, add bool) {
	for {
		var level uint
		for level < t.root.level() && s.startsWithBlock(level+slotBits) {
			level += slotBits
		}
		last := s.first.ceil(level + slotBits)
		if s.last.less(last) {
			last = s.last.next().floor(level).prev()
		}
		t.edit(s.first, level, uint64(2)<<slotOf(last, level)-1<<slotOf(s.first, level), add)
		if last == s.last {
			return
		}
		s.first = last.next()
	}
}

// edit adds or removes whole slots of the node around k at the given level. That
// node need not exist yet, but k must be within the tree's bounds. It reports
// false and leaves the set as it was if any number is already where it would go.
func (t *tree) edit(k uint128, level uint, slots uint64, add bool) (ok bool) {
	t.front = nil
	n := &t.root
	for i := slotOf(k, n.level()); ; {
		if n.branch != nil {
			n.forget(add)
		}
		if n.level() == level {
			ok = n.mixed()&slots == 0 && flip(&n.in, slots, add)
			break
		}
		if n.words != nil {
			word := n.word(i)
			ok = flip(&word, slots, add)
			n.setWord(i, word)
			break
		}
		around := spread(n.in, i)
		if !has(n.mixedSlots, i) {
			if len(n.children) == maxLooseWords && n.slotOrder == slotBits {
				t.switchToWords(n)
				continue
			}
			if ok = flip(&around, slots, add); ok {
				n.adopt(i, t.newNode(k, level, around))
				if uniform(around) {
					n = &n.children[n.rank(i)]
				}
			}
			break
		}
		n = &n.children[n.rank(i)]
		offset := k.xor(n.first).shr(n.level())
		if i = uint(offset.lo); !offset.less(from64(64)) || n.level() < level {
			t.fork(n, k, level, around)
			i = slotOf(k, n.level())
		}
	}
	t.tidy(n, k)
	return ok
}

// flip moves slots into *in or out of it, unless one of them is there already.
func flip(in *uint64, slots uint64, add bool) bool {
	before := slots
	if add {
		before = 0
	}
	if *in&slots != before {
		return false
	}
	*in ^= slots
	return true
}

// takeLowest removes the lowest member and returns it. It is lowestBlock and
// move in one walk, and leaves it to those two when the member is not in a word.
func (t *tree) takeLowest() (uint128, bool) {
	if word := t.front; word != nil && word.in&(word.in-1) != 0 {
		return word.pop(), true
	}
	t.front = nil
	for n := &t.root; n.branch != nil; {
		i := lowestSlot(n.in | n.mixedSlots)
		if !has(n.mixedSlots, i) {
			break
		}
		n.forget(false)
		if n.words != nil {
			word := n.words[i&63]
			k := n.first.or(from64(uint64(i<<slotBits | lowestSlot(word))))
			n.setWord(i, word&(word-1))
			t.tidy(n, k)
			return k, true
		}
		child := &n.children[len(n.children)-1]
		if has(n.in, i) && !n.fills(child) && child.first != n.slotStart(i) {
			break // there are members before the child
		}
		if child.branch == nil && child.in != 0 {
			k := child.pop()
			if child.in != 0 {
				t.front = child
			} else if !has(n.in, i) || n.fills(child) {
				n.in &^= 1 << (i & 63)
				n.disown(i, len(n.children)-1)
				t.tidy(n, k)
			}
			return k, true
		}
		n = child
	}
	k, ok := t.root.lowestBlock(0)
	return k, ok && t.moveOne(k, false)
}

// fork puts a node in n's place that has room for n and for an edit at k.
func (t *tree) fork(n *node, k uint128, level uint, around uint64) {
	old := *n
	*n = t.newNode(k, max(level, levelOf(max(k.xor(old.first).bitLen(), 1)-1)), around)
	i := slotOf(old.first, n.level())
	n.adopt(i, old)
	t.prune(n, i)
}

// tidy follows an edit at k that changed n, and drops what is no longer needed.
func (t *tree) tidy(n *node, k uint128) {
	if n != &t.root && n.plain() {
		t.pruneAlong(&t.root, k)
	}
}

// pruneAlong prunes the path from n to k, from the bottom up.
func (t *tree) pruneAlong(n *node, k uint128) {
	if i := slotOf(k, n.level()); has(n.mixed(), i) && n.words == nil {
		t.pruneAlong(&n.children[n.rank(i)], k)
		t.prune(n, i)
	}
}

// prune drops the child of n's slot i if the slot's own bit can say the same. A
// single grandchild moves up to take the child's place.
func (t *tree) prune(n *node, i uint) {
	rank := n.rank(i)
	child := &n.children[rank]
	if !child.plain() {
		return
	}
	dropped, mixed, rest := child.branch, child.mixed(), child.in
	var heir node
	if mixed != 0 {
		heir = child.child(lowestSlot(mixed))
		if child.fills(&heir) { // then the bit of its slot says nothing
			rest = spread(rest, lowestSlot(^mixed))
		}
	}
	if !uniform(rest) || rest != spread(n.in, i) && !n.fills(child) {
		return
	}
	n.in = withSlot(n.in, i, rest)
	if mixed != 0 {
		*child = heir
	} else {
		n.disown(i, rank)
	}
	if dropped != nil {
		t.recycle(dropped)
	}
}
