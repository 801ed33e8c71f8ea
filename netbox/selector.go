package netbox

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"
)

// A Selector finds parent prefixes. Its entries are ANDed and match exactly.
// The keys "tenant" and "site" take a name, "family" takes "IPv4" or "IPv6",
// and any other key is a custom field. The first match in NetBox's order that
// has room is used, but never a prefix that a claim took from another match.
type Selector map[string]string

var families = map[string]int{"ipv4": 4, "ipv6": 6}

// family returns 4, 6, or 0 for any.
func (s Selector) family() int { return families[strings.ToLower(strings.TrimSpace(s["family"]))] }

func (s Selector) check(length int) error {
	for _, key := range []RefKind{Tenant, Site} {
		if name, ok := s[string(key)]; ok && strings.TrimSpace(name) == "" {
			return errorf(ErrInvalid, "the selector's %s is empty; name one or remove the entry", key)
		}
	}
	if _, ok := s["family"]; ok && s.family() == 0 {
		return errorf(ErrInvalid, "the selector's family is %q, and must be IPv4 or IPv6", s["family"])
	}
	longest := 128
	if s.family() == 4 {
		longest = 32
	}
	if length < 1 || length > longest {
		return errorf(ErrInvalid, "prefix length /%d must be between /1 and /%d", length, longest)
	}
	return nil
}

// allocateBySelector serves claims with one selector from its matches in turn.
func (l *lane) allocateBySelector(ctx context.Context, jobs []*job) {
	parents, err := l.candidates(ctx, jobs[0].claim.Selector, jobs[0].vrf)
	if err != nil {
		setErr(jobs, err)
		return
	}
	// The first match usually has room. Once one has not, a single listing
	// saves asking each of the others.
	var used []Object
	surveyed := false
	for i, parent := range parents {
		waiting := where(jobs, func(j *job) bool { return j.obj == nil })
		if len(waiting) == 0 {
			return
		}
		if i > 0 && !surveyed {
			if used, err = l.survey(ctx, parents[i:]); err != nil {
				setErr(waiting, err)
				return
			}
			surveyed = true
		}
		shortest := shortestFree(parent, used)
		waiting = where(waiting, func(j *job) bool {
			return holdsLength(parent.Value.CIDR, j.claim.Length) && j.claim.Length >= shortest
		})
		l.allocateIn(ctx, parent, waiting)
		setErr(failed(waiting, ErrExhausted), nil)
	}
	for _, j := range where(jobs, func(j *job) bool { return j.obj == nil }) {
		j.err = errorf(ErrExhausted, "no prefix that matches the selector %s has a free /%d", toJSON(j.claim.Selector), j.claim.Length)
	}
}

// candidates returns the selector's matches in NetBox's order.
func (l *lane) candidates(ctx context.Context, s Selector, vrf string) ([]Object, error) {
	q := Query{Family: s.family(), Fields: map[string][]string{}}
	tenant, site := strings.TrimSpace(s["tenant"]), strings.TrimSpace(s["site"])
	var err error
	if q.TenantID, err = l.id(ctx, Tenant, tenant); err != nil {
		return nil, err
	}
	if q.SiteID, err = l.id(ctx, Site, site); err != nil {
		return nil, err
	}
	texts := maps.Clone(s)
	maps.DeleteFunc(texts, func(key, _ string) bool { return key == "tenant" || key == "site" || key == "family" })
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if _, err := l.schema.field(Prefix, name); err != nil {
			return nil, err
		}
	}
	wanted, err := l.schema.encode(Prefix, texts)
	if err != nil {
		return nil, err
	}
	for name, value := range wanted {
		// These filters only narrow the search; NetBox reads "null" as no value.
		simple := slices.Contains([]string{"text", "integer", "boolean", "select"}, l.schema.Fields[name].Type)
		if text := fieldText(value); simple && text == strings.TrimSpace(text) && text != "" && text != "null" {
			q.Fields[name] = []string{text}
		}
	}

	found, err := l.list(ctx, Prefix, q)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(o marked) bool {
		for name, value := range wanted {
			if !l.schema.Fields[name].holds(o.CustomFields[name], value) {
				return true
			}
		}
		return differs(tenant, o.Tenant.Name) || differs(site, o.Site.Name) || differs(vrf, o.VRF.Name) ||
			differs(q.Family, family(o.Value.Addr())) || o.pending()
	})
	if len(found) == 0 {
		return nil, errorf(ErrNotFound, "no prefix in NetBox matches the selector %s", toJSON(s))
	}
	return inOrder(found), nil
}

// inOrder sorts matches as NetBox does. It drops those that a claim took from
// another match: they resemble their parent, but are not for further claims.
func inOrder(matches []marked) []Object {
	slices.SortStableFunc(matches, func(a, b marked) int {
		return cmp.Or(cmp.Compare(a.VRF.ID, b.VRF.ID), byPrefix(a.Object, b.Value.CIDR))
	})
	var (
		parents   []Object
		outermost Object
	)
	for _, o := range matches {
		if o.VRF != outermost.VRF || !o.Value.inside(outermost.Value.CIDR) {
			outermost = o.Object
		} else if o.fromClaim() {
			continue
		}
		parents = append(parents, o.Object)
	}
	return parents
}

// differs reports whether a value is wanted and have is not it.
func differs[T comparable](want, have T) bool {
	var unset T
	return want != unset && want != have
}

// byPrefix orders by address, and a prefix before those inside it.
func byPrefix(o Object, p netip.Prefix) int {
	return cmp.Or(o.Value.Addr().Compare(p.Addr()), cmp.Compare(o.Value.CIDR.Bits(), p.Bits()))
}

// survey returns all prefixes in the parents' part of the address space, sorted.
func (l *lane) survey(ctx context.Context, parents []Object) ([]Object, error) {
	spans := map[int]netip.Prefix{}
	for _, parent := range parents {
		p := parent.Value.CIDR
		span := cmp.Or(spans[family(p.Addr())], p)
		for !parent.Value.inside(span) {
			span = netip.PrefixFrom(span.Addr(), span.Bits()-1).Masked()
		}
		spans[family(p.Addr())] = span
	}
	var used []Object
	for _, span := range spans {
		found, err := l.backend.List(ctx, Prefix, Query{Inside: []netip.Prefix{span}, Brief: true})
		if err != nil {
			return nil, err
		}
		used = append(used, found...)
	}
	slices.SortFunc(used, func(a, b Object) int { return byPrefix(a, b.Value.CIDR) })
	return used, nil
}

// shortestFree returns the length of the parent's largest free block, or more
// than any length if it is full.
func shortestFree(parent Object, sorted []Object) int {
	cidr := parent.Value.CIDR
	from, _ := slices.BinarySearchFunc(sorted, cidr, byPrefix)
	for from < len(sorted) && sorted[from].Value.CIDR == cidr {
		from++
	}
	to := from
	for to < len(sorted) && cidr.Contains(sorted[to].Value.Addr()) {
		to++
	}
	var b netipx.IPSetBuilder
	b.AddPrefix(cidr)
	shortest := 129
	for _, block := range without(&b, parent, sorted[from:to]).Prefixes() {
		shortest = min(shortest, block.Bits())
	}
	return shortest
}
