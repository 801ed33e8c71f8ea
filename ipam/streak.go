package ipam

// A streak is a row of prefixes of one length that a [PrefixPool] hands out by
// counting, since most callers ask for the same length again and again. The
// trees learn of the whole row at once, before any other change; until then,
// whatever reads them has to add the streak.
type streak struct {
	piece         // the first prefix; without a tree there is no streak
	last  uint128 // the last address handed out
	limit uint128 // the last address that may be
}

func (s *streak) taken() span { return span{s.first, s.last} }

func (s *streak) overlaps(other span) bool {
	return s.free != nil && s.taken().overlaps(other)
}

// extend hands out the next prefix, if there is one and it has the given order.
func (s *streak) extend(order uint) (first uint128, ok bool) {
	if s.free == nil || s.order != order || s.last == s.limit {
		return uint128{}, false
	}
	first = s.last.next()
	s.last = first.ceil(order)
	return first, true
}

// startStreak hands out c, which must be the lowest free piece of its order.
func (p *PrefixPool) startStreak(c piece) {
	last, limit := c.first.ceil(c.order), p.spans[p.spans.search(c.first)].last
	if used, found := c.free.seek(span{last, limit}, false); found {
		limit = used.floor(c.order).prev()
	}
	p.streak = streak{c, last, limit}
}

func (p *PrefixPool) endStreak() {
	if s := p.streak; s.free != nil {
		s.free.moveSpan(s.taken(), false)
		p.heldOf(s.order).moveSpan(span{s.first.shr(s.order), s.last.shr(s.order)}, true)
		p.used = p.used.add(s.taken().count())
		p.streak.free = nil
	}
}
