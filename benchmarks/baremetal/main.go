// Command baremetal measures the bare-metal broker from the outside. It starts
// a kube-apiserver and a simulated BMC, runs the broker's binary against them,
// and counts its requests.
//
//	go run ./baremetal [-scale FACTOR] [-run PATTERN] ../bin/netclaim run baremetal
//
// The plan and the proxy have Go benchmarks:
//
//	go test -bench . ./baremetal
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	crds "github.com/netclaim/netclaim/internal/metal3"
)

const hostsPerPool = 20

func main() {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{crds.CRDs}, AddToScheme: baremetalctrl.AddToScheme}
	rig.Main(plane, func(ctx context.Context, r *rig.Rig) error {
		b, err := newBench(r)
		if err != nil {
			return err
		}
		r.Header("load", "hosts", "")
		return errors.Join(
			r.Load("burst", 1000, func(n int) error { return b.burst(ctx, max(1, n/hostsPerPool)) }),
			r.Load("release", 1000, func(n int) error { return b.release(ctx, max(1, n/hostsPerPool)) }),
			r.Load("one more of 100", 100, func(n int) error { return b.oneMore(ctx, max(n, 2)) }),
			r.Load("one more of 10000", 10000, func(n int) error { return b.oneMore(ctx, max(n, 2)) }),
		)
	})
}

// burst has pools empty a Ready inventory at once, and restarts the broker. The
// floor comes last, when the API server is warm.
func (b *bench) burst(ctx context.Context, pools int) error {
	n := pools * hostsPerPool
	w, err := b.serve(ctx, n, pools)
	if err != nil {
		return err
	}
	ours, err := b.Measure(ctx, func() error { return w.createPools(ctx, hostsPerPool) }, func() bool { return w.leased(ctx) == n })
	if err != nil {
		return err
	}
	memory := b.PeakMemory()
	b.StopOperator()
	restart, err := b.Measure(ctx, b.StartOperator, b.proxyIsUp)
	if err != nil {
		return err
	}
	restartMemory := b.PeakMemory()
	if err := w.end(ctx); err != nil {
		return err
	}

	floor, err := b.floor(ctx, pools)
	b.Report(fmt.Sprintf("into %d pools", pools), n, ours, ours.Against(floor)+", "+memory)
	b.Report("its floor", n, floor, "")
	restart.Time = 0 // the meter times writes alone
	b.Report("restart", n, restart, restartMemory)
	return err
}

// release has all pools give their hosts back at once.
func (b *bench) release(ctx context.Context, pools int) error {
	n := pools * hostsPerPool
	w, err := b.serve(ctx, n, pools)
	if err != nil {
		return err
	}
	if _, err := b.Measure(ctx, func() error { return w.createPools(ctx, hostsPerPool) }, func() bool { return w.leased(ctx) == n }); err != nil {
		return err
	}
	cost, err := b.Measure(ctx, func() error {
		return rig.Each(pools, func(i int) error { return b.Plane.Client.Patch(ctx, w.pools[i], merge(`{"spec":{"replicas":0}}`)) })
	}, func() bool { return w.leased(ctx) == 0 && w.allReady(ctx) })
	b.Report("release", n, cost, b.PeakMemory())
	return errors.Join(err, w.end(ctx))
}

// oneMore grows a pool by one host, out of an inventory of n.
func (b *bench) oneMore(ctx context.Context, n int) error {
	w, err := b.serve(ctx, n, 1)
	if err != nil {
		return err
	}
	held := min(hostsPerPool, n-1)
	if _, err := b.Measure(ctx, func() error { return w.createPools(ctx, held) }, func() bool { return w.leased(ctx) == held }); err != nil {
		return err
	}
	cost, err := b.Measure(ctx, func() error {
		return b.Plane.Client.Patch(ctx, w.pools[0], merge(`{"spec":{"replicas":%d}}`, held+1))
	}, func() bool { return w.leased(ctx) == held+1 })
	b.Report(fmt.Sprint("one more of ", n), 1, cost, b.PeakMemory())
	return errors.Join(err, w.end(ctx))
}
