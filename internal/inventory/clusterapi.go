package inventory

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	"github.com/netclaim/netclaim/internal/usage"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

var clusterAPISources = []source{
	from(v1alpha1.GroupVersion, v1alpha1.IPPoolKind, "ippools", namespaced, func(inv *Inventory, ref Ref, o *v1alpha1.IPPool) {
		inv.addPool(ref, o, o.Spec, o.Status)
	}),
	from(v1alpha1.GroupVersion, v1alpha1.GlobalIPPoolKind, "globalippools", clusterWide, func(inv *Inventory, ref Ref, o *v1alpha1.GlobalIPPool) {
		inv.addPool(ref, o, o.Spec, o.Status)
	}),
	from(ipamv1.GroupVersion, "IPAddressClaim", "ipaddressclaims", namespaced, func(inv *Inventory, ref Ref, o *ipamv1.IPAddressClaim) {
		if o.Spec.PoolRef.APIGroup == v1alpha1.GroupVersion.Group {
			inv.check(ref, o, o.Status.Conditions)
		}
	}),
	from(ipamv1.GroupVersion, "IPAddress", "ipaddresses", namespaced, func(inv *Inventory, ref Ref, o *ipamv1.IPAddress) {
		inv.hold(ref, "address from "+o.Spec.PoolRef.Kind+" "+o.Spec.PoolRef.Name, o.Spec.Address)
	}),
}

func (inv *Inventory) addPool(ref Ref, obj metav1.Object, spec v1alpha1.PoolSpec, status v1alpha1.PoolStatus) {
	inv.check(ref, obj, status.Conditions)
	inv.hold(ref, "gateway", spec.Gateway)
	for _, fixed := range spec.FixedAddresses {
		inv.hold(ref, "fixed for claim "+Ref{Namespace: fixed.Namespace, Name: fixed.ClaimName}.String(), fixed.Address)
	}
	inv.hold(ref, "excluded from the pool", spec.ExcludedAddresses...)
	if inv.hold(ref, "pool", spec.Addresses...); spec.NetBox != nil {
		inv.hold(ref, "pool in NetBox", spec.NetBox.Prefix)
	}
}

func clusterAPIPools(inv *Inventory) []usage.Pool {
	return usage.ClusterAPI(all[v1alpha1.IPPool](inv), all[v1alpha1.GlobalIPPool](inv))
}
