package netboxtest

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strconv"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/netbox"
)

// free returns a parent's free space. Addresses take no notice of prefixes,
// nor prefixes of addresses and ranges. It does not use package ipam, so that
// it stays a second opinion.
func (t table) free(parent row) *netipx.IPSet {
	cidr := parent.value.CIDR
	var b netipx.IPSetBuilder
	b.AddPrefix(cidr)
	remove := func(kind netbox.Kind, counts func(row) bool) {
		anyVRF := parent.VRF == "" && parent.Status == "container" && kind != netbox.Range
		for _, o := range t.rows[kind] {
			span := o.value.Span()
			if (anyVRF || o.VRF == parent.VRF) && cidr.Contains(span.From()) && cidr.Contains(span.To()) && counts(o) {
				b.RemoveRange(span)
			}
		}
	}
	remove(t.kind, func(o row) bool { return o.value != parent.value })
	if t.kind == netbox.Address {
		remove(netbox.Range, func(o row) bool { return o.Populated || !t.since(4, 3) })
		if !parent.IsPool && cidr.Bits() < cidr.Addr().BitLen()-1 {
			b.Remove(cidr.Addr())
			if cidr.Addr().Is4() {
				b.Remove(netipx.PrefixLastIP(cidr))
			}
		}
	}
	set, _ := b.IPSet() // stored values are valid
	return set
}

func firstAddrs(set *netipx.IPSet, n int) []netip.Addr {
	var addrs []netip.Addr
	for _, r := range set.Ranges() {
		for a := r.From(); r.Contains(a) && len(addrs) < n; a = a.Next() {
			addrs = append(addrs, a)
		}
	}
	return addrs
}

// listFree ignores offset, so only the first page of addresses can be seen.
func (t table) listFree(r *http.Request) reply {
	return t.withRow(r, netbox.Prefix, func(parent row) reply {
		cidr := parent.value.CIDR
		docs := []doc{}
		add := func(p netip.Prefix) {
			docs = append(docs, doc{string(t.kind): p, "family": family(p.Addr()), "vrf": t.renderRef(r, netbox.VRF, parent.VRF)})
		}
		if t.kind == netbox.Prefix {
			for _, p := range t.free(parent).Prefixes() {
				add(p)
			}
		} else {
			for _, a := range firstAddrs(t.free(parent), t.limit(r)) {
				add(netip.PrefixFrom(a, cidr.Bits()))
			}
		}
		return reply{status: http.StatusOK, body: docs}
	})
}

func (t table) allocate(r *http.Request) reply {
	return withBody(r, func(b body) reply {
		t.locks[t.kind].Lock()
		defer t.locks[t.kind].Unlock()
		return t.withRow(r, netbox.Prefix, func(parent row) reply {
			for i, in := range b.items {
				if in.Length > parent.value.Addr().BitLen() || t.kind == netbox.Prefix && in.Length <= 0 {
					docs := slices.Repeat([]doc{{}}, len(b.items))
					docs[i] = doc{"prefix_length": "Invalid prefix length"}
					return reply{status: http.StatusBadRequest, body: docs}
				}
				b.items[i].Address, b.items[i].VRF = netip.Prefix{}, nil
				if parent.VRF != "" {
					b.items[i].VRF = strconv.AppendInt(nil, t.refID(netbox.VRF, parent.VRF), 10)
				}
			}
			if !t.choose(parent, b.items) {
				return detail(http.StatusConflict, "Insufficient resources are available to satisfy the request")
			}
			return t.insert(r, b)
		})
	})
}

// choose gives every item a value, or reports that there is no room for all.
func (t table) choose(parent row, items []item) bool {
	free := t.free(parent)
	if t.kind == netbox.Address {
		addrs := firstAddrs(free, len(items))
		for i, a := range addrs {
			if !t.since(4, 5, 1) {
				items[i].Length = 0
			}
			items[i].Address = netip.PrefixFrom(a, cmp.Or(items[i].Length, parent.value.CIDR.Bits()))
		}
		return len(addrs) == len(items)
	}
	for i, in := range items {
		blocks := free.Prefixes()
		first := slices.IndexFunc(blocks, func(p netip.Prefix) bool { return p.Bits() <= in.Length })
		if first < 0 {
			return false
		}
		items[i].Prefix = netip.PrefixFrom(blocks[first].Addr(), in.Length)
		var b netipx.IPSetBuilder
		b.AddSet(free)
		b.RemovePrefix(items[i].Prefix)
		free, _ = b.IPSet() // the prefix is valid
	}
	return true
}
