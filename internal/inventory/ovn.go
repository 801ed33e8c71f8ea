package inventory

import (
	"github.com/netclaim/netclaim/internal/usage"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

var ovnSources = []source{
	from(v1.GroupVersion, "VPC", "vpcs", clusterWide, func(inv *Inventory, ref Ref, o *v1.VPC) {
		inv.check(ref, o, o.Status.Conditions)
		for _, cidr := range o.Spec.CIDRs {
			inv.hold(ref, "VPC", string(cidr))
		}
		for _, addr := range o.Status.UplinkAddresses {
			inv.hold(ref, "uplink", usage.Host(addr))
		}
	}),
	from(v1.GroupVersion, "Subnet", "subnets", namespaced, func(inv *Inventory, ref Ref, o *v1.Subnet) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "gateway in VPC "+o.Spec.VPC, o.Status.Gateways...)
		for _, cidr := range o.Status.CIDRs {
			inv.hold(ref, "subnet of VPC "+o.Spec.VPC, string(cidr))
		}
	}),
	from(v1.GroupVersion, "RouteTable", "routetables", namespaced, func(inv *Inventory, ref Ref, o *v1.RouteTable) {
		inv.check(ref, o, o.Status.Conditions)
	}),
	from(v1.GroupVersion, "UnderlayNetwork", "underlaynetworks", clusterWide, func(inv *Inventory, ref Ref, o *v1.UnderlayNetwork) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "gateway", o.Spec.Gateways...)
		for _, cidr := range o.Spec.CIDRs {
			inv.hold(ref, "underlay", string(cidr))
		}
	}),
}

func ovnPools(inv *Inventory) []usage.Pool {
	return usage.OVN(all[v1.VPC](inv), all[v1.Subnet](inv), all[v1.UnderlayNetwork](inv))
}
