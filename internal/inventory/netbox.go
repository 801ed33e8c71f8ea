package inventory

import (
	"github.com/netclaim/netclaim/internal/usage"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// A claim's child has its name, so only the child is listed as a holder.
var netboxSources = []source{
	from(v1.GroupVersion, "IpAddress", "ipaddresses", namespaced, func(inv *Inventory, ref Ref, o *v1.IpAddress) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "address in NetBox", usage.Host(o.Spec.IpAddress))
	}),
	from(v1.GroupVersion, "Prefix", "prefixes", namespaced, func(inv *Inventory, ref Ref, o *v1.Prefix) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "prefix in NetBox", o.Spec.Prefix)
	}),
	from(v1.GroupVersion, "IpRange", "ipranges", namespaced, func(inv *Inventory, ref Ref, o *v1.IpRange) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "range in NetBox", usage.Host(o.Spec.StartAddress)+"-"+usage.Host(o.Spec.EndAddress))
	}),
	from(v1.GroupVersion, "IpAddressClaim", "ipaddressclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.IpAddressClaim) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1.GroupVersion, "PrefixClaim", "prefixclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.PrefixClaim) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1.GroupVersion, "IpRangeClaim", "iprangeclaims", namespaced, func(inv *Inventory, ref Ref, o *v1.IpRangeClaim) {
		inv.check(ref, o, o.Status.Conditions)
	}),
}

// netboxPools also notes the parents, which are no resources, as holders.
func netboxPools(inv *Inventory) []usage.Pool {
	pools := usage.NetBox(all[v1.IpAddressClaim](inv), all[v1.PrefixClaim](inv), all[v1.IpRangeClaim](inv))
	for _, p := range pools {
		inv.hold(refOf(p), "parent of "+p.Of, p.Name)
	}
	return pools
}
