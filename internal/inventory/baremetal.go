package inventory

import "github.com/netclaim/netclaim/baremetal/api/v1alpha1"

var baremetalSources = []source{
	from(v1alpha1.GroupVersion, "Baremetaldef", "baremetaldefs", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.Baremetaldef) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1alpha1.GroupVersion, "Pooldef", "pooldefs", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.Pooldef) {
		inv.check(ref, o, o.Status.Conditions)
		inv.count(ref, "hosts wanted", int64(o.Status.Replicas), int64(o.Spec.Replicas))
	}),
	from(v1alpha1.GroupVersion, "PoolUser", "poolusers", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.PoolUser) {
		inv.check(ref, o, o.Status.Conditions)
		inv.count(ref, "hosts allowed", int64(o.Status.Leased), int64(o.Spec.MaxHosts))
	}),
}
