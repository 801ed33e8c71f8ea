package egressctrl

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
)

func poolGauges(cache client.Reader) metrics.Gauges {
	return usage.Gauges(cache, func(fill func(...client.ObjectList)) []usage.Pool {
		pools := &v1alpha1.EgressIPAMList{}
		fill(pools)
		return usage.Egress(pools.Items)
	})
}

// egressip-ipam-operator's gauges.
var (
	capacityGauge  = prometheus.NewDesc("egressip_ip_capacity", "Addresses that a node can carry, with its own.", []string{"egressipam", "node"}, nil)
	allocatedGauge = prometheus.NewDesc("egressip_ip_allocated", "Addresses that a node carries, with its own.", []string{"egressipam", "node"}, nil)
)

// nodeGauges reports nothing until the planner has seen the whole cluster.
func (r *EgressIPAMReconciler) nodeGauges(_ context.Context, report metrics.Report) error {
	select {
	case <-r.feed.complete:
		for _, load := range r.planner.Loads() {
			report(capacityGauge, float64(load.Capacity), load.Pool, load.Node)
			report(allocatedGauge, float64(load.Allocated), load.Pool, load.Node)
		}
	default:
	}
	return nil
}
