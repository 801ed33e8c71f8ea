package usage

import (
	"math/big"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// OVN returns what subnets hold of each CIDR of the VPCs, and what uplinks hold
// of the underlay networks' ranges.
func OVN(vpcs []v1.VPC, subnets []v1.Subnet, underlays []v1.UnderlayNetwork) (pools []Pool) {
	held := map[string][]v1.CIDR{}
	for i := range subnets {
		vpc := strings.TrimSpace(subnets[i].Spec.VPC)
		held[vpc] = append(held[vpc], subnets[i].Status.CIDRs...)
	}
	for _, o := range vpcs {
		for _, cidr := range o.Spec.CIDRs {
			whole, used := Span(string(cidr)), new(big.Int)
			if !whole.IsValid() {
				continue
			}
			for _, part := range held[o.Name] {
				if span := Span(string(part)); whole.Overlaps(span) {
					used.Add(used, ipam.Size(span))
				}
			}
			pools = append(pools, poolOf("VPC", &o, strings.TrimSpace(string(cidr)), used, ipam.Size(whole)))
		}
	}
	for i := range underlays {
		pools = append(pools, uplinks(&underlays[i], vpcs)...)
	}
	return pools
}

// uplinks returns a pool for each CIDR that has ranges.
func uplinks(underlay *v1.UnderlayNetwork, vpcs []v1.VPC) (pools []Pool) {
	ranges, err := ipam.ParseSet(underlay.Spec.AddressRanges...)
	if err != nil {
		return nil
	}
	for _, text := range underlay.Spec.CIDRs {
		cidr, ok := Span(string(text)).Prefix()
		if !ok {
			continue
		}
		gateway := cidr.Addr().Next()
		for _, named := range underlay.Spec.Gateways {
			if addr := Span(named).From(); cidr.Contains(addr) {
				gateway = addr
			}
		}
		var usable netipx.IPSetBuilder
		usable.AddRange(ipam.Hosts(cidr))
		usable.Intersect(ranges)
		usable.Remove(gateway)
		set, _ := usable.IPSet() // an invalid gateway removes nothing
		size, used := new(big.Int), int64(0)
		for _, r := range set.Ranges() {
			size.Add(size, ipam.Size(r))
		}
		for i := range vpcs {
			for _, held := range vpcs[i].Status.UplinkAddresses {
				if addr, _ := netip.ParseAddr(Host(held)); vpcs[i].Status.UplinkNetwork == underlay.Name && set.Contains(addr) {
					used++
				}
			}
		}
		if size.Sign() > 0 {
			pools = append(pools, poolOf("UnderlayNetwork", underlay, cidr.String(), big.NewInt(used), size))
		}
	}
	return pools
}
