package netboxtest

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/netbox"
)

// A table serves the endpoints of one kind.
type table struct {
	*Server
	kind netbox.Kind
}

func (t table) list(r *http.Request) reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	var filters [][]func(row) bool
	for name, terms := range r.URL.Query() {
		var alternatives []func(row) bool
		for _, term := range given(terms) {
			matches, ok := t.filter(name, term)
			if !ok {
				return reply{status: http.StatusBadRequest, body: problem(name, "Select a valid choice or enter a valid value.")}
			}
			if matches != nil {
				alternatives = append(alternatives, matches)
			}
		}
		if len(alternatives) > 0 {
			filters = append(filters, alternatives)
		}
	}
	var found []row
rows:
	for _, o := range t.rows[t.kind] {
		for _, alternatives := range filters {
			if !slices.ContainsFunc(alternatives, func(matches func(row) bool) bool { return matches(o) }) {
				continue rows
			}
		}
		found = append(found, o)
	}
	slices.SortFunc(found, func(a, b row) int {
		return cmp.Or(cmp.Compare(t.refID(netbox.VRF, a.VRF), t.refID(netbox.VRF, b.VRF)),
			a.value.Addr().Compare(b.value.Addr()), a.value.CIDR.Bits()-b.value.CIDR.Bits(), cmp.Compare(a.ID, b.ID))
	})
	ids := make([]int64, len(found))
	for i, o := range found {
		ids[i] = o.ID
	}
	return t.page(r, ids, func(id int64) doc { return t.render(r, t.rows[t.kind][id]) })
}

// given drops empty terms, which NetBox ignores.
func given(terms []string) []string {
	var kept []string
	for _, term := range terms {
		if term = strings.TrimSpace(term); term != "" {
			kept = append(kept, term)
		}
	}
	return kept
}

// filter returns nil for a parameter that is to be ignored, and false for a
// term that is refused.
func (t table) filter(name, term string) (matches func(row) bool, ok bool) {
	if name, custom := strings.CutPrefix(name, "cf_"); custom {
		f, ok := t.field(t.kind, name)
		if !ok || f.FilterLogic == "disabled" {
			return nil, true
		}
		matches, ok := f.filter(term)
		return func(o row) bool { return matches(o.CustomFields[name]) }, ok
	}
	cidr, _ := netip.ParsePrefix(term) // junk matches nothing
	addr, _ := netip.ParseAddr(term)
	within := func(o row) bool { return cidr.Contains(o.value.Span().From()) && cidr.Contains(o.value.Span().To()) }
	switch string(t.kind) + " " + name {
	case "address address", "range start_address", "prefix prefix":
		return func(o row) bool { return o.value.CIDR == cidr || o.value.Addr() == addr }, true
	case "range end_address":
		return func(o row) bool { return o.value.End == cidr || o.value.End.Addr() == addr }, true
	case "address parent", "range parent", "prefix within_include":
		return within, true
	case "prefix within":
		return func(o row) bool { return within(o) && o.value.CIDR != cidr.Masked() }, true
	case "prefix contains":
		return func(o row) bool {
			return o.value.CIDR.Contains(addr) || o.value.CIDR.Overlaps(cidr) && o.value.CIDR.Bits() <= cidr.Bits()
		}, true
	case "prefix site_id":
		site, err := t.refName(netbox.Site, []byte(term))
		return func(o row) bool { return o.Site == site }, err == nil
	}
	n, err := strconv.ParseInt(term, 10, 64)
	switch name {
	case "id":
		return func(o row) bool { return o.ID == n }, err == nil
	case "family":
		return func(o row) bool { return int64(family(o.value.Addr())) == n }, err == nil
	case "tenant":
		known := slices.ContainsFunc(t.refs[netbox.Tenant], func(name string) bool { return slug(name) == term })
		return func(o row) bool { return slug(o.Tenant) == term }, known
	case "tenant_id":
		tenant, err := t.refName(netbox.Tenant, []byte(term))
		return func(o row) bool { return o.Tenant == tenant }, err == nil
	case "vrf_id":
		vrf, err := t.refName(netbox.VRF, []byte(term))
		return func(o row) bool { return o.VRF == vrf }, err == nil
	}
	return nil, true
}

func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.URL.Query().Get(name)) // junk counts as 0
	return max(n, 0)
}

func (s *Server) limit(r *http.Request) int {
	if !r.URL.Query().Has("limit") {
		return min(50, s.opts.MaxPageSize)
	}
	return min(cmp.Or(number(r, "limit"), s.opts.MaxPageSize), s.opts.MaxPageSize)
}

// page answers with one page of the objects with the IDs, by offset or by cursor.
func (s *Server) page(r *http.Request, ids []int64, render func(id int64) doc) reply {
	query := r.URL.Query()
	cursor := query.Has("start") && s.since(4, 6)
	if cursor || query.Get("ordering") == "id" {
		slices.Sort(ids)
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool {
		return id <= int64(number(r, "id__gt")) || cursor && id < int64(number(r, "start"))
	})
	from := min(number(r, "offset"), len(ids))
	to := min(from+s.limit(r), len(ids))
	results := []doc{}
	for _, id := range ids[from:to] {
		results = append(results, trim(r, render(id)))
	}
	body := doc{"count": len(ids), "next": nil, "previous": nil, "results": results}
	if cursor {
		body["count"] = nil
	}
	if to < len(ids) {
		query.Set("limit", strconv.Itoa(s.limit(r)))
		if cursor {
			query.Set("start", strconv.FormatInt(ids[to-1]+1, 10))
		} else {
			query.Set("offset", strconv.Itoa(to))
		}
		body["next"] = base(r) + r.URL.Path + "?" + query.Encode()
	}
	return reply{status: http.StatusOK, body: body}
}

func (t table) get(r *http.Request) reply {
	return t.withRow(r, t.kind, func(o row) reply {
		return reply{http.StatusOK, trim(r, t.render(r, o)), etag(o)}
	})
}

// withRow serves a request for the object in the path, holding the store.
func (s *Server) withRow(r *http.Request, kind netbox.Kind, serve func(row) reply) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no object has ID 0
	o, ok := s.rows[kind][id]
	switch match := r.Header.Get("If-Match"); {
	case !ok:
		return detail(http.StatusNotFound, "No "+string(kind)+" matches the given query.")
	case match != "" && match != etag(o) && s.since(4, 6):
		return reply{http.StatusPreconditionFailed, doc{"detail": "Precondition failed."}, etag(o)}
	}
	return serve(o)
}
