package netboxctrl

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

func poolGauges(cache client.Reader) metrics.Gauges {
	return usage.Gauges(cache, func(fill func(...client.ObjectList)) []usage.Pool {
		addresses, prefixes, ranges := &v1.IpAddressClaimList{}, &v1.PrefixClaimList{}, &v1.IpRangeClaimList{}
		fill(addresses, prefixes, ranges)
		return usage.NetBox(addresses.Items, prefixes.Items, ranges.Items)
	})
}
