package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
)

// turns is how often the provider and its floor take turns.
const turns = 3

// burst serves n claims from an in-cluster pool. If they are existing, the time
// starts when their Cluster resumes, and so leaves out their creation.
func (b *bench) burst(ctx context.Context, title string, n int, existing bool) error {
	var (
		floors, costs, removals []rig.Cost
		memory                  []string
	)
	for range turns {
		if err := b.prepare(ctx, nil); err != nil {
			return err
		}
		floor, err := b.floor(ctx, n, existing)
		if err = errors.Join(err, b.verify(ctx, n), b.wipe(ctx, n)); err != nil {
			return err
		}
		if _, err := b.start(ctx, 0); err != nil {
			return err
		}
		cost, err := b.serve(ctx, n, existing)
		if err != nil {
			return err
		}
		memory = append(memory, b.PeakMemory())
		removal, err := b.remove(ctx, n)
		if err != nil {
			return err
		}
		b.StopOperator()
		floors, costs, removals = append(floors, floor), append(costs, cost), append(removals, removal)
	}
	cost := rig.Median(costs)
	b.Report(title, n, cost, fmt.Sprint(cost.Against(rig.Median(floors)), ", ", memory))
	b.Report("deleting them", n, rig.Median(removals), "")
	return nil
}

// serve has the running provider serve n claims.
func (b *bench) serve(ctx context.Context, n int, existing bool) (rig.Cost, error) {
	act := func() error { return b.create(ctx, n) }
	if existing {
		if _, err := b.Measure(ctx, func() error { return b.pause(ctx, true) }, func() bool { return true }); err != nil {
			return rig.Cost{}, err
		}
		if err := act(); err != nil {
			return rig.Cost{}, err
		}
		act = func() error { return b.pause(ctx, false) }
	}
	cost, err := b.Measure(ctx, act, b.uses(ctx, n))
	return cost, errors.Join(err, b.verify(ctx, n))
}

// wipe deletes n claims and their IPAddresses while no provider runs.
func (b *bench) wipe(ctx context.Context, n int) error {
	return rig.Each(n, func(i int) (err error) {
		claim := b.claim(i)
		for _, obj := range []client.Object{&ipamv1.IPAddress{ObjectMeta: claim.ObjectMeta}, claim} {
			err = errors.Join(err, b.Plane.Client.Patch(ctx, obj, patch(`{"metadata":{"finalizers":null}}`)), b.Plane.Client.Delete(ctx, obj))
		}
		return err
	})
}

// held compares one more claim on an empty pool and on one with n, and restarts.
func (b *bench) held(ctx context.Context, n int) error {
	const singles = 51
	used := 0
	oneByOne := func() error {
		var times []time.Duration
		cost, err := b.Measure(ctx, func() error {
			for i := range singles {
				took, err := b.latency(ctx, n+used+i)
				if times = append(times, took); err != nil {
					return err
				}
			}
			return nil
		}, b.uses(ctx, used+singles))
		slices.Sort(times)
		b.Report(fmt.Sprintf("one after another, with %d held", used), singles, cost, fmt.Sprintf("median %v until Ready, %d reads", times[len(times)/2].Round(100*time.Microsecond), cost.Reads))
		used += singles
		return err
	}
	if err := b.prepare(ctx, nil); err != nil {
		return err
	}
	if _, err := b.start(ctx, 0); err != nil {
		return err
	}
	if err := oneByOne(); err != nil {
		return err
	}
	used += n
	cost, err := b.Measure(ctx, func() error { return b.create(ctx, n) }, b.uses(ctx, used))
	if err != nil {
		return err
	}
	b.Report("claims as they are created", n, cost, b.PeakMemory())
	if err := errors.Join(oneByOne(), b.verify(ctx, used)); err != nil {
		return err
	}
	return b.restart(ctx, used)
}

// restart ends with one more claim, which shows that the new process has read
// everything, and leaves that claim's writes out.
func (b *bench) restart(ctx context.Context, n int) error {
	const probeWrites = 4 // its finalizer, IPAddress and status, and the pool's status
	b.StopOperator()
	var took time.Duration
	cost, err := b.Measure(ctx, func() (err error) {
		if err = b.StartOperator(); err == nil {
			took, err = b.latency(ctx, -1)
		}
		return err
	}, b.uses(ctx, n+1))
	cost.Writes, cost.Time = cost.Writes-probeWrites, took
	b.Report("restart, until a new claim is served", n, cost, b.PeakMemory())
	return err
}
