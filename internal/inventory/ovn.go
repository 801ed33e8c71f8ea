package inventory

import (
	"math/big"

	"github.com/netclaim/netclaim/ipam"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// VPCs come before their subnets.
var ovnSources = []source{
	from(v1.GroupVersion, "VPC", "vpcs", clusterWide, func(inv *Inventory, ref Ref, o *v1.VPC) {
		inv.check(ref, o, o.Status.Conditions)
		for _, cidr := range o.Spec.CIDRs {
			usage := Usage{ref, string(cidr), new(big.Int), ipam.Size(spanOf(string(cidr)))}
			inv.Pools, inv.vpcs[o.Name] = append(inv.Pools, usage), append(inv.vpcs[o.Name], usage)
			inv.hold(ref, "VPC", string(cidr))
		}
		for _, addr := range o.Status.UplinkAddresses {
			inv.hold(ref, "uplink", host(addr))
		}
	}),
	from(v1.GroupVersion, "Subnet", "subnets", namespaced, func(inv *Inventory, ref Ref, o *v1.Subnet) {
		inv.check(ref, o, o.Status.Conditions)
		inv.hold(ref, "gateway in VPC "+o.Spec.VPC, o.Status.Gateways...)
		for _, cidr := range o.Status.CIDRs {
			inv.hold(ref, "subnet of VPC "+o.Spec.VPC, string(cidr))
			for _, usage := range inv.vpcs[o.Spec.VPC] {
				if span := spanOf(string(cidr)); spanOf(usage.Of).Overlaps(span) {
					usage.Used.Add(usage.Used, ipam.Size(span))
				}
			}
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
