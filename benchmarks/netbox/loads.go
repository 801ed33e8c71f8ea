package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/netbox"
)

type load struct {
	name string
	size int
	run  func(r *bench, ctx context.Context, n int) error
}

var loads = []load{
	{"addresses", 300, burst(netbox.Address)},
	{"prefixes", 300, burst(netbox.Prefix)},
	{"ranges", 100, burst(netbox.Range)},
	{"trickle", 300, (*bench).trickle},
	{"one more", 3000, (*bench).oneMore},
	{"restart", 1000, (*bench).restart},
	{"library addresses", 300, library(netbox.Address)},
	{"library prefixes", 300, library(netbox.Prefix)},
}

// burst applies n claims at once, and then deletes them at once.
func burst(kind netbox.Kind) func(*bench, context.Context, int) error {
	return func(r *bench, ctx context.Context, n int) error {
		var floor rig.Cost
		if kind != netbox.Range {
			var err error
			floor, err = r.floor(ctx, kind, n)
			if err = errors.Join(err, r.reset(ctx)); err != nil {
				return err
			}
		}
		if err := r.start(ctx, kind); err != nil {
			return err
		}
		c, err := r.apply(ctx, kind, 1, n+1)
		if err != nil {
			return err
		}
		remark := r.PeakMemory()
		if floor.Time > 0 {
			remark = c.Against(floor) + ", " + remark
		}
		r.Report(string(kind)+" claims at once", n, c, remark)
		c, err = r.remove(ctx, kind, func() error {
			return rig.Each(n, func(i int) error { return r.Plane.Client.Delete(ctx, r.claim(kind, i+1)) })
		})
		r.Report("  deleted at once", n, c, "")
		return err
	}
}

// trickle deletes at the pace of kube-controller-manager's garbage collector,
// whose default is 20 requests a second.
func (r *bench) trickle(ctx context.Context, n int) error {
	if err := r.start(ctx, netbox.Address); err != nil {
		return err
	}
	if _, err := r.apply(ctx, netbox.Address, 1, n+1); err != nil {
		return err
	}
	c, err := r.remove(ctx, netbox.Address, func() error {
		tick := time.NewTicker(time.Second / 20)
		defer tick.Stop()
		for i := range n {
			<-tick.C
			if err := r.Plane.Client.Delete(ctx, r.claim(netbox.Address, i+1)); err != nil {
				return err
			}
		}
		return nil
	})
	r.Report("address claims deleted at 20 a second", n, c, "")
	return err
}

// remove measures act until only claim 0's child and object are left.
func (r *bench) remove(ctx context.Context, kind netbox.Kind, act func() error) (rig.Cost, error) {
	return r.Measure(ctx, act, func() bool {
		children, _ := r.list(ctx, families[kind].child) // an error counts as not done
		objects, _ := r.objects(ctx, kind)
		return len(children) == 1 && (len(objects) == 1 || len(objects) == 2 && kind == netbox.Prefix)
	})
}

func (r *bench) oneMore(ctx context.Context, n int) error {
	if err := r.start(ctx, netbox.Address); err != nil {
		return err
	}
	for _, step := range [][2]int{{1, 2}, {2, n + 2}, {n + 2, n + 3}} {
		c, err := r.apply(ctx, netbox.Address, step[0], step[1])
		if err != nil {
			return err
		}
		r.Report(fmt.Sprintf("address claims with %d held", step[0]), step[1]-step[0], c, r.PeakMemory())
	}
	return nil
}

func (r *bench) restart(ctx context.Context, n int) error {
	if err := r.start(ctx, netbox.Address); err != nil {
		return err
	}
	if _, err := r.apply(ctx, netbox.Address, 1, n); err != nil {
		return err
	}
	r.StopOperator()
	// An operator may look at NetBox once before it lists its resources.
	started := time.Now()
	c, err := r.Measure(ctx, r.StartOperator, func() bool { return time.Since(started) > 10*time.Second })
	r.Report("restart", n, c, fmt.Sprintf("%d NetBox writes, %s", c.BackendWrites, r.PeakMemory()))
	return err
}

// libraryRuns is how often a library load and its floor take turns. They are
// short, and one pause in NetBox would decide a single run.
const libraryRuns = 5

// library has n goroutines claim through a new client, with no Kubernetes.
func library(kind netbox.Kind) func(*bench, context.Context, int) error {
	return func(r *bench, ctx context.Context, n int) error {
		acts := []func(parentID int64) error{
			func(parentID int64) error { _, err := r.bulk(ctx, kind, parentID, n); return err },
			func(int64) error { return r.claimDirectly(ctx, kind, n) },
		}
		costs := make([][]rig.Cost, len(acts))
		for turn := range libraryRuns * len(acts) {
			i := turn % len(acts)
			parentID, err := r.prepare(ctx)
			if err != nil {
				return err
			}
			c, err := r.Measure(ctx, func() error { return acts[i](parentID) }, func() bool { return true })
			if err = errors.Join(err, r.reset(ctx)); err != nil {
				return err
			}
			costs[i] = append(costs[i], c)
		}
		r.Report(string(kind)+" claims through the library", n, rig.Median(costs[1]), rig.Median(costs[1]).Against(rig.Median(costs[0])))
		return nil
	}
}

func (r *bench) claimDirectly(ctx context.Context, kind netbox.Kind, n int) error {
	client, err := netbox.NewClient(r.metered, netbox.Options{Instance: "benchmark"})
	if err != nil {
		return err
	}
	var group errgroup.Group
	for i := range n {
		claim := netbox.Claim{Owner: netbox.Owner{Namespace: r.namespace, Name: fmt.Sprint("claim-", i)}, Kind: kind, Parent: space.String()}
		if kind == netbox.Prefix {
			claim.Length = families[kind].length
		}
		group.Go(func() error { _, err := client.Claim(ctx, claim); return err })
	}
	return group.Wait()
}
