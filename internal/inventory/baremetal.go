package inventory

import (
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/usage"
)

var baremetalSources = []source{
	from(v1alpha1.GroupVersion, "Baremetaldef", "baremetaldefs", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.Baremetaldef) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1alpha1.GroupVersion, "Pooldef", "pooldefs", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.Pooldef) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1alpha1.GroupVersion, "PoolUser", "poolusers", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.PoolUser) {
		inv.check(ref, o, o.Status.Conditions)
	}),
}

func baremetalPools(inv *Inventory) []usage.Pool {
	return usage.Baremetal(all[v1alpha1.Baremetaldef](inv), all[v1alpha1.Pooldef](inv), all[v1alpha1.PoolUser](inv))
}
