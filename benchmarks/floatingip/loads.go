package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
)

func writes(c rig.Cost) string { return fmt.Sprintf("%d of the calls write", c.BackendWrites) }

// start runs the operator, and returns once it has served a Set without nodes.
func (b *bench) start(ctx context.Context) (rig.Cost, error) {
	return b.Measure(ctx, func() error { return errors.Join(b.Plane.Client.Create(ctx, b.newSet()), b.StartOperator()) }, b.serves(ctx, 0))
}

func (b *bench) deleteSet(ctx context.Context) (rig.Cost, error) {
	set := b.newSet()
	cost, err := b.Measure(ctx, func() error { return b.Plane.Client.Delete(ctx, set) }, func() bool {
		return apierrors.IsNotFound(b.Plane.Client.Get(ctx, client.ObjectKeyFromObject(set), set))
	})
	return cost, errors.Join(err, b.holds(ctx, 0))
}

// set creates a Set over n nodes, and deletes it.
func (b *bench) set(ctx context.Context, n int) error {
	warmUp, err := b.start(ctx)
	if err != nil {
		return err
	}
	if _, err := b.deleteSet(ctx); err != nil {
		return err
	}
	if err := rig.Each(n, func(i int) error { return b.addNode(ctx, i, b.load) }); err != nil {
		return err
	}
	up, err := b.Measure(ctx, func() error { return b.Plane.Client.Create(ctx, b.newSet()) }, b.serves(ctx, n))
	if err := errors.Join(err, b.holds(ctx, n)); err != nil {
		return err
	}
	up.Requests += warmUp.Requests // a cold operator would have made them too
	memory := b.PeakMemory()
	down, err := b.deleteSet(ctx)
	if err != nil {
		return err
	}
	// The floor comes last, because the API server delays a new CRD's first writes.
	b.StopOperator()
	upFloor, downFloor, err := b.floor(ctx)
	b.Report("create a Set", n, up, writes(up)+", "+up.Against(upFloor)+", "+memory)
	b.Report("delete it", n, down, writes(down)+", "+down.Against(downFloor))
	return err
}

// join has nodes join or get their label, one at a time. It times each from
// before the write to Kubernetes until the first call to Neutron.
func (b *bench) join(ctx context.Context, n int) error {
	if _, err := b.start(ctx); err != nil {
		return err
	}
	label := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"node-role.kubernetes.io/%s":""}}}`, b.load))
	var delays []time.Duration
	one := func(i int) error {
		act := func() error { return b.addNode(ctx, i, b.load) }
		if i%2 == 1 {
			if err := b.addNode(ctx, i, "other"); err != nil {
				return err
			}
			act = func() error {
				return b.Plane.Client.Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: b.nodeName(i)}}, label)
			}
		}
		b.firstCall.Store(nil)
		began := time.Now()
		if err := errors.Join(act(), until(ctx, b.serves(ctx, i+1))); err != nil {
			return err
		}
		delays = append(delays, b.firstCall.Load().Sub(began).Round(100*time.Microsecond))
		return nil
	}
	cost, err := b.Measure(ctx, func() (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = one(i)
		}
		return err
	}, b.serves(ctx, n))
	if err != nil {
		return err
	}
	slices.Sort(delays)
	b.Report("join one by one", n, cost, fmt.Sprintf("first call after %v (median), %v (worst)", delays[n/2], delays[n-1]))
	_, err = b.deleteSet(ctx)
	return err
}

// restart serves n nodes, restarts the operator, and waits for its first check.
// Then one more node joins.
func (b *bench) restart(ctx context.Context, n int) error {
	if err := rig.Each(n, func(i int) error { return b.addNode(ctx, i, b.load) }); err != nil {
		return err
	}
	up, err := b.Measure(ctx, func() error { return errors.Join(b.Plane.Client.Create(ctx, b.newSet()), b.StartOperator()) }, b.serves(ctx, n))
	if err := errors.Join(err, b.holds(ctx, n)); err != nil {
		return err
	}
	b.Report("start, and create a Set", n, up, writes(up)+", "+b.PeakMemory())
	b.StopOperator()
	for _, phase := range []struct {
		name string
		act  func() error
	}{{"restart", b.StartOperator}, {"wait for a drift check", func() error { return nil }}} {
		b.firstCall.Store(nil)
		cost, err := b.Measure(ctx, phase.act, func() bool { return b.firstCall.Load() != nil })
		if err != nil {
			return err
		}
		b.Report(phase.name, n, cost, writes(cost)+", "+b.PeakMemory())
	}

	b.AddPort(b.private, b.nodeName(n))
	b.firstCall.Store(nil)
	began := time.Now()
	cost, err := b.Measure(ctx, func() error { return b.addNode(ctx, n, b.load) }, b.serves(ctx, n+1))
	if err != nil {
		return err
	}
	b.Report("one more joins", 1, cost, fmt.Sprint("first call after ", b.firstCall.Load().Sub(began).Round(100*time.Microsecond)))
	return nil
}

func until(ctx context.Context, condition func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, rig.Patience, false, func(context.Context) (bool, error) { return condition(), nil })
}
