package clusterapictrl

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam/clusterapi"
)

func (p *provider) poolGauges() metrics.Gauges {
	return usage.Gauges(p.cache, func(fill func(...client.ObjectList)) []usage.Pool {
		local, global := &v1alpha1.IPPoolList{}, &v1alpha1.GlobalIPPoolList{}
		fill(local, global)
		return slices.DeleteFunc(usage.ClusterAPI(local.Items, global.Items), func(pool usage.Pool) bool {
			return !p.serves(clusterapi.PoolKey{Namespace: pool.Namespace, Name: pool.Name})
		})
	})
}
