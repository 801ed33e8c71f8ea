package egress

import (
	"net/netip"
	"slices"
)

// allocate decides for a namespace whose pool serves. It gets an address from
// every group, or else keeps what it has.
func (p *Planner) allocate(n *namespace, pool *pool) decision {
	d := p.standing(n, pool)
	if n.unreadable != nil {
		d.why = problem(ReasonInvalidPin, "annotation %s: %v", NamespaceAssociationAnnotation, n.unreadable)
		return d
	}
	inPool, lost := within(pool.prefixes()...), within(pool.former...)
	annotation := p.book.addrs(named, n.name)
	d.record = filter(annotation, func(addr netip.Addr) bool { return inPool(addr) || !lost(addr) && !slices.Contains(n.had, addr) })
	d.rewrite = len(d.record) < len(annotation)

	has := func(addr netip.Addr) bool { return p.has(n, addr) }
	chosen, extras := pool.match(d.record, has)
	ignored := filter(extras, func(addr netip.Addr) bool { return !has(addr) || !inPool(addr) })
	complete := !slices.Contains(chosen, netip.Addr{})
	if len(ignored) > 0 && !complete {
		d.why = stray(pool, ignored[0])
		return d
	}
	pins := filter(chosen, func(addr netip.Addr) bool { return addr.IsValid() && !has(addr) })
	for _, addr := range pins {
		if why := p.obstacle(n, addr, pool.groups[slices.Index(chosen, addr)]); why != "" {
			d.why = problem(ReasonPinRefused, "%s %s; pin another address, or remove annotation %s", addr, why, NamespaceAssociationAnnotation)
			return d
		}
	}
	if !complete && n.object.DeletionTimestamp != nil {
		return d
	}

	missing := p.refill(n, pool, chosen)
	if len(pins)+len(missing) > 0 && !p.mayAllocate(pool) {
		return p.awaitCloud(n, d)
	}
	if d.waitsFor = p.choose(n, pool, chosen, missing); d.waitsFor != nil {
		d.why = problem(ReasonPoolExhausted, "EgressIPAM %s has no free address in %s", n.pool, d.waitsFor.prefix)
		return d
	}
	if !complete {
		d.rewrite, d.record = true, append(slices.Clone(chosen), extras...)
	}
	d.addrs = filter(d.record, not(among(ignored)))
	d.groups = pool.groupsOf(d.addrs, chosen)
	if d.why = p.conflict(n, d); d.why == nil && len(extras) > 0 {
		d.why = stray(pool, extras[0])
	}
	return d
}

// has reports whether an address is a namespace's already, and so is not
// withdrawn over a conflict. One that is published for it only after another
// was granted it, as by a restore, is not.
func (p *Planner) has(n *namespace, addr netip.Addr) bool {
	return p.book.has(addr, tie{granted, n.name}) || p.book.has(addr, tie{routed, n.name}) ||
		slices.Contains(n.public, addr) && !slices.ContainsFunc(p.book.names(addr, granted, annotating, publishing), not(among([]string{n.name})))
}

// standing returns the decision to change nothing, except to withdraw what is
// outside the pool, if one is given.
func (p *Planner) standing(n *namespace, pool *pool) (d decision) {
	d.addrs = filter(n.public, among(n.addrs, p.book.addrs(routed, n.name)))
	if len(n.public) == 0 {
		d.addrs = filter(n.addrs, among(p.book.addrs(named, n.name)))
	}
	if pool == nil {
		d.groups = make([]*group, len(d.addrs))
		return d
	}
	d.addrs = filter(d.addrs, within(pool.prefixes()...))
	chosen, _ := pool.match(d.addrs, among(d.addrs))
	d.groups = pool.groupsOf(d.addrs, chosen)
	return d
}

func (p *Planner) awaitCloud(n *namespace, d decision) decision {
	p.unsurveyed[n] = true
	p.askCloud()
	if d.waitsFor, d.why = n.waitsFor, nil; d.waitsFor != nil {
		d.why = n.why
	}
	if p.cloudErr != nil {
		d.why = problem(ReasonCloudUnavailable, "no address is given out until the cloud tells which are in use; see EgressIPAM %s", n.pool)
	}
	return d
}

// match finds each group its address, or the zero one, and returns the rest.
// Preferred addresses go first. Position counts only where CIDRs overlap.
func (p *pool) match(addrs []netip.Addr, preferred func(netip.Addr) bool) (chosen, extras []netip.Addr) {
	chosen = make([]netip.Addr, len(p.groups))
	taken := func(i int) bool { return chosen[i].IsValid() }
	for _, turn := range []func(netip.Addr) bool{preferred, not(preferred)} {
		for i, addr := range addrs {
			if !turn(addr) {
				continue
			}
			best := p.narrowest(addr, taken)
			if len(addrs) == len(chosen) && !taken(i) && p.groups[i].prefix.Contains(addr) {
				best = i
			}
			if best >= 0 {
				chosen[best] = addr
			}
		}
	}
	return chosen, filter(addrs, not(among(chosen)))
}

func (p *pool) groupsOf(addrs, chosen []netip.Addr) []*group {
	groups := make([]*group, len(addrs))
	for i, addr := range addrs {
		at := slices.Index(chosen, addr)
		if at < 0 {
			at = p.narrowest(addr, nil)
		}
		groups[i] = p.groups[at]
	}
	return groups
}

// refill fills the gaps in chosen with what the namespace was granted, and
// returns those that remain. Removing the whole annotation asks for addresses
// anew, so then only those count that are chosen but not yet published.
func (p *Planner) refill(n *namespace, pool *pool, chosen []netip.Addr) (missing []int) {
	own := slices.Concat(n.addrs, p.book.addrs(routed, n.name))
	if len(p.book.addrs(named, n.name)) == 0 {
		own = filter(own, not(among(n.public)))
	}
	for i, g := range pool.groups {
		if chosen[i].IsValid() {
			continue
		}
		if at := slices.IndexFunc(own, func(a netip.Addr) bool { return g.prefix.Contains(a) && !slices.Contains(chosen, a) }); at >= 0 {
			chosen[i] = own[at]
		} else {
			missing = append(missing, i)
		}
	}
	return missing
}

// choose fills the missing places with the lowest free addresses, among which a
// namespace may count its own. It returns a group that has none, or nil.
func (p *Planner) choose(n *namespace, pool *pool, chosen []netip.Addr, missing []int) *group {
	groups := make([]*group, len(missing))
	for at, i := range missing {
		groups[at] = pool.groups[i]
	}
	for at, addr := range p.book.lowest(groups) {
		g := groups[at]
		for _, own := range n.public {
			if g.choices.Contains(own) && (!addr.IsValid() || own.Less(addr)) && !slices.Contains(chosen, own) && p.rival(n, own, g) == "" {
				addr = own
			}
		}
		if chosen[missing[at]] = addr; !addr.IsValid() {
			return g
		}
	}
	return nil
}
