package inventory

import (
	"cmp"
	"maps"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// A claim's child has its name, so only the child is listed as a holder.
var netboxSources = []source{
	from(v1.GroupVersion, "IpAddress", "ipaddresses", namespaced, func(inv *Inventory, ref Ref, o *v1.IpAddress) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "address in NetBox", host(o.Spec.IpAddress))
	}),
	from(v1.GroupVersion, "Prefix", "prefixes", namespaced, func(inv *Inventory, ref Ref, o *v1.Prefix) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "prefix in NetBox", o.Spec.Prefix)
	}),
	from(v1.GroupVersion, "IpRange", "ipranges", namespaced, func(inv *Inventory, ref Ref, o *v1.IpRange) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "range in NetBox", host(o.Spec.StartAddress)+"-"+host(o.Spec.EndAddress))
	}),
	from(v1.GroupVersion, "IpAddressClaim", "ipaddressclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.IpAddressClaim) {
		inv.check(ref, o, o.Status.Conditions)
		inv.claimed(o.Spec.ParentPrefix, host(o.Status.IpAddress))
	}),
	from(v1.GroupVersion, "PrefixClaim", "prefixclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.PrefixClaim) {
		inv.check(ref, o, o.Status.Conditions)
		inv.claimed(cmp.Or(o.Spec.ParentPrefix, o.Status.SelectedParentPrefix), o.Status.Prefix)
	}),
	from(v1.GroupVersion, "IpRangeClaim", "iprangeclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.IpRangeClaim) {
		inv.check(ref, o, o.Status.Conditions)
		inv.claimed(o.Spec.ParentPrefix, host(o.Status.StartAddress)+"-"+host(o.Status.EndAddress))
	}),
}

func (inv *Inventory) claimed(parent, value string) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(parent))
	if err != nil {
		return
	}
	if prefix = prefix.Masked(); inv.parents[prefix] == nil {
		inv.parents[prefix] = new(big.Int)
	}
	inv.parents[prefix].Add(inv.parents[prefix], ipam.Size(spanOf(value)))
}

// addParents counts only this cluster's claims; the rest is for NetBox to tell.
func (inv *Inventory) addParents() {
	for _, prefix := range slices.SortedFunc(maps.Keys(inv.parents), netipx.ComparePrefix) {
		ref := Ref{Kind: "ParentPrefix", Name: prefix.String()}
		inv.Pools = append(inv.Pools, Usage{ref, "addresses claimed here", inv.parents[prefix], ipam.Size(netipx.RangeOfPrefix(prefix))})
		inv.hold(ref, "parent of claims", prefix.String())
	}
}
