package egress

import (
	"maps"
	"slices"
)

type set[T comparable] = map[T]bool

// drain returns a set's members, and replaces it so that a once large set does
// not slow every later pass.
func drain[T comparable](s *set[T], order func(a, b T) int) []T {
	if len(*s) == 0 {
		return nil
	}
	items := slices.SortedFunc(maps.Keys(*s), order)
	*s = set[T]{}
	return items
}

// put adds an item to a set, or removes it.
func put[T comparable](s set[T], item T, in bool) {
	if in {
		s[item] = true
	} else {
		delete(s, item)
	}
}

type index map[string]set[*namespace]

func (x index) put(key string, n *namespace, in bool) {
	if in && x[key] == nil {
		x[key] = set[*namespace]{}
	}
	if put(x[key], n, in); len(x[key]) == 0 {
		delete(x, key)
	}
}
