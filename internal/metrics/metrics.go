// Package metrics has the series that all domains share. They go into
// controller-runtime's registry, which every manager serves, on first use.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const scrapeTimeout = 5 * time.Second

var (
	// offered has the *Gauges of the managers that lead.
	offered sync.Map

	register = sync.OnceFunc(func() { metrics.Registry.MustRegister(requests, requestSeconds, timeToReady, collector{}) })
)

// A Report takes one value of a gauge.
type Report func(gauge *prometheus.Desc, value float64, labels ...string)

// Gauges are read at each scrape, so no series outlives what it describes. Add
// them to a manager, which offers them only while it leads.
type Gauges func(context.Context, Report) error

// Start implements manager.Runnable.
func (g Gauges) Start(ctx context.Context) error {
	register()
	offered.Store(&g, nil)
	defer offered.Delete(&g)
	<-ctx.Done()
	return nil
}

type collector struct{}

// Describe says nothing, so that any package may bring its own gauges.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out gauges that cannot be read, and a series that another
// manager in the process has reported: either would fail the whole scrape.
func (collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	seen := map[string]bool{}
	var errs []error
	report := func(gauge *prometheus.Desc, value float64, labels ...string) {
		key := fmt.Sprintf("%p%q", gauge, labels)
		if m, err := prometheus.NewConstMetric(gauge, prometheus.GaugeValue, value, labels...); err != nil {
			errs = append(errs, err)
		} else if !seen[key] {
			seen[key] = true
			out <- m
		}
	}
	for g := range offered.Range {
		if err := (*g.(*Gauges))(ctx, report); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > 0 {
		log.Log.Error(errors.Join(errs...), "Some metrics are missing")
	}
}
