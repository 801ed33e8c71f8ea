package floatingipctrl

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
)

func poolGauges(cache client.Reader) metrics.Gauges {
	return usage.Gauges(cache, func(fill func(...client.ObjectList)) []usage.Pool {
		sets := &v1beta1.FloatingIPSetList{}
		fill(sets)
		return usage.FloatingIP(sets.Items)
	})
}
