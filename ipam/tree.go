package ipam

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
//
// Throughout, "order" is a size as a power of two: a /24 of IPv4 has order 8.
type tree struct {
	root node // covers every possible member, and is never dropped

	// front is the word with the lowest members, or nil. It spares takeLowest the
	// walk from the root, so whatever moves nodes or records misses clears it.
	front *node

	spareBranches stock[branch]
	spareWords    stock[[64]uint64]
}

// newTree returns an empty tree with room for the numbers in bounds.
func newTree(bounds span) tree {
	var t tree
	t.root = t.newNode(bounds.first, levelOf(max(bounds.order(), slotBits+1)-1), 0)
	return t
}

// treeOf returns a tree that has the numbers of ss.
func treeOf(ss spans) tree {
	if len(ss) == 0 {
		return tree{}
	}
	t := newTree(ss.hull())
	for _, s := range ss {
		t.moveSpan(s, true)
	}
	return t
}

func (t *tree) empty() bool { return t.root.in|t.root.mixed() == 0 }

func (t *tree) newNode(around uint128, level uint, in uint64) node {
	if level == 0 {
		return node{first: around.floor(slotBits), in: in}
	}
	b := t.spareBranches.get()
	b.slotOrder = uint8(level)
	return node{around.floor(level + slotBits), in, b}
}

func (t *tree) switchToWords(n *node) {
	n.words = t.spareWords.get()
	for _, child := range n.children {
		n.words[slotOf(child.first, slotBits)] = child.in
	}
	n.children = n.children[:0]
}

func (t *tree) recycle(b *branch) {
	if b.words != nil {
		t.spareWords.put(b.words)
	}
	clear(b.children)
	*b = branch{children: b.children[:0]}
	t.spareBranches.put(b)
}

// stock keeps some values for reuse, so that steady churn allocates nothing.
type stock[T any] []*T

const maxStock = 256 // enough for churn across a million adjacent addresses

func (s *stock[T]) get() (v *T) {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	v, (*s)[last], *s = (*s)[last], nil, (*s)[:last]
	return v
}

func (s *stock[T]) put(v *T) {
	if len(*s) < maxStock {
		*s = append(*s, v)
	}
}
