package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"time"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

var turns = flag.Int("turns", 3, "how often the floor and the operator take turns; 0 runs the operator once, alone")

// startup is longer than an operator takes to read the cluster.
func startup(namespaces int) time.Duration {
	return 2*time.Second + time.Duration(namespaces)*time.Millisecond
}

func (b *bench) loads(ctx context.Context, n int) error {
	var floors, costs []rig.Cost
	for turn := range max(*turns, 1) {
		if *turns > 0 {
			floor, err := b.floor(ctx, n)
			if floors = append(floors, floor); err != nil {
				return err
			}
		}
		cost, err := b.burst(ctx, n)
		if costs = append(costs, cost); err != nil {
			return err
		}
		if turn < *turns-1 {
			if err := b.reset(ctx); err != nil {
				return err
			}
		}
	}
	remark := b.PeakMemory()
	if len(floors) > 0 {
		remark = rig.Median(costs).Against(rig.Median(floors)) + ", " + remark
	}
	b.Report(string(b.plugin)+", all at once", n, rig.Median(costs), remark)
	return errors.Join(b.afterwards(ctx), b.reset(ctx))
}

// burst gives its CIDRs to a pool that n namespaces are in, so that only the
// operator's requests are timed.
func (b *bench) burst(ctx context.Context, n int) (rig.Cost, error) {
	if err := b.prepare(ctx, 0); err != nil {
		return rig.Cost{}, err
	}
	// In a pool without CIDRs, namespaces get nothing and have no problem.
	pool := newPool()
	cidrs, _ := json.Marshal(pool.Spec.CIDRAssignments)
	pool.Spec.CIDRAssignments = nil
	if err := errors.Join(b.addNamespaces(ctx, n), b.Plane.Client.Create(ctx, pool)); err != nil {
		return rig.Cost{}, err
	}
	if _, err := b.start(ctx); err != nil {
		return rig.Cost{}, err
	}
	return b.Measure(ctx, func() error {
		return b.Plane.Client.Patch(ctx, pool, merge(`{"spec":{"cidrAssignments":%s}}`, cidrs))
	}, func() bool { return b.served(ctx, "") })
}

func (b *bench) start(ctx context.Context) (rig.Cost, error) {
	ready := time.Now().Add(startup(b.namespaces))
	return b.Measure(ctx, b.StartOperator, func() bool { return time.Now().After(ready) })
}

// afterwards measures what happens to a cluster that is served.
func (b *bench) afterwards(ctx context.Context) error {
	served := func() bool { return b.served(ctx, "") }
	settle := func() error { _, err := b.Measure(ctx, func() error { return b.place(ctx) }, served); return err }
	if err := settle(); err != nil {
		return err
	}
	cost, err := b.Measure(ctx, func() error { return b.addNamespaces(ctx, 1) }, served)
	if err = errors.Join(err, settle()); err != nil {
		return err
	}
	b.Report("  one more", 1, cost, b.PeakMemory())

	b.StopOperator()
	if cost, err = b.start(ctx); err != nil {
		return err
	}
	b.Report("  restart", b.namespaces, cost, b.PeakMemory())

	cost, err = b.Measure(ctx, func() error {
		return b.Plane.Client.Status().Patch(ctx, &corev1.Node{ObjectMeta: named("node", 0)}, merge(`{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}`))
	}, func() bool { return b.served(ctx, "node-0") })
	b.Report("  a node fails", b.namespaces, cost, "")
	return err
}

// floor makes only the writes that serving n namespaces takes: an annotation and
// a NetNamespace or EgressIP for each, and one write for each node. It reads
// nothing and decides nothing.
func (b *bench) floor(ctx context.Context, n int) (rig.Cost, error) {
	if err := b.prepare(ctx, n); err != nil {
		return rig.Cost{}, err
	}
	addr := func(zone, i int) string { return fmt.Sprintf("10.%d.%d.%d", zone, (i+1)/256, (i+1)%256) }
	namespace := func(i int) error {
		ns, addrs := &corev1.Namespace{ObjectMeta: named("tenant", i)}, []string{addr(0, i), addr(1, i)}
		err := b.Metered.Patch(ctx, ns, merge(`{"metadata":{"annotations":{%q:"%s,%s"}}}`, egress.NamespaceAssociationAnnotation, addrs[0], addrs[1]))
		if b.sdn() {
			return errors.Join(err, b.Metered.Patch(ctx, &ocpnetv1.NetNamespace{ObjectMeta: named("tenant", i)}, merge(`{"egressIPs":[%q,%q]}`, addrs[0], addrs[1])))
		}
		return errors.Join(err, b.Metered.Create(ctx, &ovnkube.EgressIP{ObjectMeta: named("egressip-tenant", i), Spec: ovnkube.EgressIPSpec{
			EgressIPs: addrs, NamespaceSelector: metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: ns.Name}},
		}}))
	}
	node := func(k int) error {
		if !b.sdn() {
			return b.Metered.Patch(ctx, &corev1.Node{ObjectMeta: named("node", k)}, merge(`{"metadata":{"labels":{%q:""}}}`, egress.AssignableLabel))
		}
		var addrs []string
		for i := k / 2; i < n; i += nodes / 2 {
			addrs = append(addrs, addr(k%2, i))
		}
		list, _ := json.Marshal(addrs)
		return b.Metered.Patch(ctx, &ocpnetv1.HostSubnet{ObjectMeta: named("node", k)}, merge(`{"egressIPs":%s}`, list))
	}
	cost, err := b.Measure(ctx, func() error {
		return errors.Join(rig.Each(n, namespace), rig.Each(nodes, node))
	}, func() bool { return b.served(ctx, "") })
	return cost, errors.Join(err, b.reset(ctx))
}
