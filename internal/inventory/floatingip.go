package inventory

import (
	"cmp"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/usage"
)

var floatingIPSources = []source{
	from(v1beta1.GroupVersion, "FloatingIPSet", "floatingipsets", namespaced, func(inv *Inventory, ref Ref, o *v1beta1.FloatingIPSet) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1beta1.GroupVersion, "FloatingIP", "floatingips", namespaced, func(inv *Inventory, ref Ref, o *v1beta1.FloatingIP) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "floating IP of "+cmp.Or(o.Status.Node, "no node"), o.Status.FloatingIP)
	}),
	from(v1beta1.GroupVersion, "FloatingIPAssociate", "floatingipassociates", namespaced, func(inv *Inventory, ref Ref, o *v1beta1.FloatingIPAssociate) {
		inv.check(ref, o, o.Status.Conditions)
	}),
}

func floatingIPPools(inv *Inventory) []usage.Pool {
	return usage.FloatingIP(all[v1beta1.FloatingIPSet](inv))
}
