package baremetalctrl

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
)

func poolGauges(cache client.Reader) metrics.Gauges {
	return usage.Gauges(cache, func(fill func(...client.ObjectList)) []usage.Pool {
		servers, pools, users := &v1alpha1.BaremetaldefList{}, &v1alpha1.PooldefList{}, &v1alpha1.PoolUserList{}
		fill(servers, pools, users)
		return usage.Baremetal(servers.Items, pools.Items, users.Items)
	})
}
