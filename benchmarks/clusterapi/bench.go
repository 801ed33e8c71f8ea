package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// space is set aside for benchmarks by RFC 2544.
var space = netip.MustParsePrefix("198.18.0.0/16")

// A bench is the rig and a namespace with one pool and one Cluster.
type bench struct {
	*rig.Rig
	pool    *v1alpha1.IPPool
	cluster *clusterv1.Cluster
}

// prepare makes a new namespace. The pool is in the cluster if source is nil.
func (b *bench) prepare(ctx context.Context, source *v1alpha1.NetBoxSource) error {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "load-"}}
	if err := b.Plane.Client.Create(ctx, ns); err != nil {
		return err
	}
	name := metav1.ObjectMeta{Namespace: ns.Name, Name: "bench"}
	b.cluster = &clusterv1.Cluster{ObjectMeta: name, Spec: clusterv1.ClusterSpec{Paused: new(false)}}
	b.pool = &v1alpha1.IPPool{ObjectMeta: name, Spec: v1alpha1.PoolSpec{NetBox: source, Prefix: int32(space.Bits()), Gateway: space.Addr().Next().String()}}
	if source == nil {
		b.pool.Spec.Addresses = []string{space.String()}
	}
	return errors.Join(b.Plane.Client.Create(ctx, b.cluster), b.Plane.Client.Create(ctx, b.pool))
}

// start starts the provider and waits until it is at rest, with n addresses used.
func (b *bench) start(ctx context.Context, n int) (rig.Cost, error) {
	return b.Measure(ctx, b.StartOperator, b.uses(ctx, n))
}

func (b *bench) uses(ctx context.Context, n int) func() bool {
	return func() bool {
		var pool v1alpha1.IPPool
		return b.Plane.Client.Get(ctx, client.ObjectKeyFromObject(b.pool), &pool) == nil && pool.Status.Addresses.Used == strconv.Itoa(n)
	}
}

func (b *bench) pause(ctx context.Context, paused bool) error {
	return b.Plane.Client.Patch(ctx, b.cluster, patch(`{"spec":{"paused":%t}}`, paused))
}

func (b *bench) claim(i int) *ipamv1.IPAddressClaim {
	return &ipamv1.IPAddressClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: b.pool.Namespace, Name: fmt.Sprint("claim-", i)},
		Spec: ipamv1.IPAddressClaimSpec{
			ClusterName: b.cluster.Name,
			PoolRef:     ipamv1.IPPoolReference{APIGroup: v1alpha1.GroupVersion.Group, Kind: v1alpha1.IPPoolKind, Name: b.pool.Name},
		},
	}
}

func (b *bench) create(ctx context.Context, n int) error {
	return rig.Each(n, func(i int) error { return b.Plane.Client.Create(ctx, b.claim(i)) })
}

// remove deletes n claims, and has the running provider release them.
func (b *bench) remove(ctx context.Context, n int) (rig.Cost, error) {
	return b.Measure(ctx, func() error {
		return rig.Each(n, func(i int) error { return b.Plane.Client.Delete(ctx, b.claim(i)) })
	}, b.uses(ctx, 0))
}

// verify checks that n claims are Ready, with distinct addresses.
func (b *bench) verify(ctx context.Context, n int) error {
	var (
		claims    ipamv1.IPAddressClaimList
		addresses ipamv1.IPAddressList
	)
	ns := client.InNamespace(b.pool.Namespace)
	if err := errors.Join(b.Plane.Client.List(ctx, &claims, ns), b.Plane.Client.List(ctx, &addresses, ns)); err != nil {
		return err
	}
	ready, distinct := 0, map[string]bool{}
	for _, claim := range claims.Items {
		if meta.IsStatusConditionTrue(claim.Status.Conditions, conditions.Ready) {
			ready++
		}
	}
	for _, address := range addresses.Items {
		distinct[address.Spec.Address] = true
	}
	if ready != n || len(distinct) != n {
		return fmt.Errorf("of %d claims, %d are Ready, with %d distinct addresses", n, ready, len(distinct))
	}
	return nil
}

// latency creates a claim and returns the time until it names its address.
func (b *bench) latency(ctx context.Context, i int) (time.Duration, error) {
	claim := b.claim(i)
	var list ipamv1.IPAddressClaimList
	only := []client.ListOption{client.InNamespace(claim.Namespace), client.MatchingFields{"metadata.name": claim.Name}}
	if err := b.Plane.Client.List(ctx, &list, only...); err != nil {
		return 0, err
	}
	w, err := b.Plane.Client.Watch(ctx, &list, append(only, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})...)
	if err != nil {
		return 0, err
	}
	defer w.Stop()
	start := time.Now()
	if err := b.Plane.Client.Create(ctx, claim); err != nil {
		return 0, err
	}
	for e := range w.ResultChan() {
		if now, ok := e.Object.(*ipamv1.IPAddressClaim); ok && now.Status.AddressRef.Name != "" {
			return time.Since(start), nil
		}
	}
	return 0, errors.New("the watch ended")
}

func patch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}
