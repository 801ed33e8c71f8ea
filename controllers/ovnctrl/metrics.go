package ovnctrl

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/netclaim/netclaim/ovn"
)

// A meter counts a backend's transactions.
type meter struct {
	ovn.Backend
	transactions *prometheus.CounterVec
}

func metered(backend ovn.Backend) (ovn.Backend, error) {
	m := meter{backend, prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "netclaim_ovn_transactions_total",
		Help: "Transactions sent to the northbound database, by result: committed, stale, refused or unknown.",
	}, []string{"result"})}
	err := metrics.Registry.Register(m.transactions)
	if earlier, ok := errors.AsType[prometheus.AlreadyRegisteredError](err); ok {
		if m.transactions, ok = earlier.ExistingCollector.(*prometheus.CounterVec); ok {
			return m, nil
		}
	}
	return m, err
}

func (m meter) Transact(ctx context.Context, tx ovn.Transaction) error {
	err, result := m.Backend.Transact(ctx, tx), "unknown"
	switch {
	case err == nil:
		result = "committed"
	case errors.Is(err, ovn.ErrStale):
		result = "stale"
	case errors.Is(err, ovn.ErrRefused):
		result = "refused"
	}
	m.transactions.WithLabelValues(result).Inc()
	return err
}
