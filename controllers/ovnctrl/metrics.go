package ovnctrl

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/internal/usage"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

func poolGauges(cache client.Reader) metrics.Gauges {
	return usage.Gauges(cache, func(fill func(...client.ObjectList)) []usage.Pool {
		vpcs, subnets, underlays := &v1.VPCList{}, &v1.SubnetList{}, &v1.UnderlayNetworkList{}
		fill(vpcs, subnets, underlays)
		return usage.OVN(vpcs.Items, subnets.Items, underlays.Items)
	})
}

// A meter counts a backend's transactions, and its reads that fail: while the
// database is away, nothing gets as far as a transaction.
type meter struct {
	ovn.Backend
	requests metrics.Backend
}

func metered(backend ovn.Backend) ovn.Backend { return meter{backend, metrics.NewBackend("ovn")} }

func (m meter) Read(ctx context.Context, f func(ovn.View)) error {
	began := time.Now()
	err := m.Backend.Read(ctx, f)
	if err != nil {
		m.requests.Count(ctx, began, metrics.Failed)
	}
	return err
}

func (m meter) Transact(ctx context.Context, tx ovn.Transaction) error {
	began, result := time.Now(), metrics.Failed
	err := m.Backend.Transact(ctx, tx)
	switch {
	case err == nil:
		result = metrics.OK
	case errors.Is(err, ovn.ErrStale) || errors.Is(err, ovn.ErrRefused):
		result = metrics.Refused
	}
	m.requests.Count(ctx, began, result)
	return err
}
