package egressctrl

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	capacityGauge  = prometheus.NewDesc("egressip_ip_capacity", "Addresses that a node can carry, with its own.", []string{"egressipam", "node"}, nil)
	allocatedGauge = prometheus.NewDesc("egressip_ip_allocated", "Addresses that a node carries, with its own.", []string{"egressipam", "node"}, nil)
)

// gauges are read from the planner at each scrape, so no series outlives its node.
type gauges struct{ r *EgressIPAMReconciler }

// Start offers the gauges while this process leads.
func (g gauges) Start(ctx context.Context) error {
	select {
	case <-g.r.feed.complete:
	case <-ctx.Done():
		return nil
	}
	registry := g.r.opts.Metrics
	if registry == nil {
		registry = metrics.Registry
	}
	if err := registry.Register(g); errors.As(err, &prometheus.AlreadyRegisteredError{}) {
		return nil // another manager in this process has them
	} else if err != nil {
		return err
	}
	<-ctx.Done()
	registry.Unregister(g)
	return nil
}

func (gauges) Describe(out chan<- *prometheus.Desc) {
	out <- capacityGauge
	out <- allocatedGauge
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	for _, load := range g.r.planner.Loads() {
		out <- prometheus.MustNewConstMetric(capacityGauge, prometheus.GaugeValue, float64(load.Capacity), load.Pool, load.Node)
		out <- prometheus.MustNewConstMetric(allocatedGauge, prometheus.GaugeValue, float64(load.Allocated), load.Pool, load.Node)
	}
}
