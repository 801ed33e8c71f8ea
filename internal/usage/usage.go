// Package usage says how full each domain's pools are, for `netclaim status` and
// the metrics alike. Of other projects, it needs no API types.
package usage

import (
	"context"
	"errors"
	"math/big"
	"net/netip"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"go4.org/netipx"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/metrics"
	"github.com/netclaim/netclaim/ipam"
)

// A Pool says how full a resource is, or one CIDR of it.
type Pool struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Of is the CIDR, or what is counted.
	Of   string   `json:"of"`
	Used *big.Int `json:"used"`
	Size *big.Int `json:"size"`
}

func poolOf(kind string, obj metav1.Object, of string, used, size *big.Int) Pool {
	return Pool{kind, obj.GetNamespace(), obj.GetName(), of, used, size}
}

var (
	labels    = []string{"kind", "resource_namespace", "name", "of"}
	sizeGauge = prometheus.NewDesc("netclaim_pool_size", "Addresses, hosts or nodes that a pool has in all.", labels, nil)
	usedGauge = prometheus.NewDesc("netclaim_pool_used", "Addresses, hosts or nodes of a pool that are in use.", labels, nil)
)

// Gauges exports the pools that count finds in a cache at each scrape. It gets a
// function that fills lists, whose items it must not change.
func Gauges(cache client.Reader, count func(fill func(...client.ObjectList)) []Pool) metrics.Gauges {
	return func(ctx context.Context, report metrics.Report) (err error) {
		pools := count(func(lists ...client.ObjectList) {
			for _, list := range lists {
				err = errors.Join(err, cache.List(ctx, list, client.UnsafeDisableDeepCopy))
			}
		})
		if err != nil {
			return err
		}
		for _, p := range pools {
			size, _ := p.Size.Float64()
			used, _ := p.Used.Float64()
			report(sizeGauge, size, p.Kind, p.Namespace, p.Name, p.Of)
			report(usedGauge, used, p.Kind, p.Namespace, p.Name, p.Of)
		}
		return nil
	}
}

// Span returns the addresses of an address, a whole prefix or a range as people
// type them, and the zero range for anything else.
func Span(value string) netipx.IPRange {
	if prefix, err := netip.ParsePrefix(value); err == nil && prefix == prefix.Masked() && !prefix.Addr().Is4In6() {
		return netipx.RangeOfPrefix(prefix) // most values, and much faster than a set
	}
	set, err := ipam.ParseSet(value)
	if err != nil || len(set.Ranges()) != 1 {
		return netipx.IPRange{}
	}
	return set.Ranges()[0]
}

// Host drops a prefix length.
func Host(value string) string {
	addr, _, _ := strings.Cut(value, "/")
	return addr
}
