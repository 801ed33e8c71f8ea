package main

import (
	"context"
	"errors"
	"math/big"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// floor makes only the writes that the contract requires for n claims: a
// finalizer, an IPAddress and a status each. It reads and decides nothing.
func (b *bench) floor(ctx context.Context, n int, existing bool) (rig.Cost, error) {
	if existing {
		if err := b.create(ctx, n); err != nil {
			return rig.Cost{}, err
		}
	}
	serve := func(i int) error {
		claim := b.claim(i)
		if !existing {
			if err := b.Plane.Client.Create(ctx, claim); err != nil {
				return err
			}
		}
		addr, err := ipam.Nth(ipam.Hosts(space), big.NewInt(int64(i+1)))
		if err = errors.Join(err, b.Metered.Patch(ctx, claim, patch(`{"metadata":{"finalizers":[%q]}}`, v1alpha1.ClaimFinalizer))); err != nil {
			return err
		}
		address := &ipamv1.IPAddress{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: claim.Namespace, Name: claim.Name, Finalizers: []string{v1alpha1.AddressFinalizer},
				OwnerReferences: []metav1.OwnerReference{
					*metav1.NewControllerRef(claim, ipamv1.GroupVersion.WithKind("IPAddressClaim")),
					*metav1.NewControllerRef(b.pool, v1alpha1.GroupVersion.WithKind(v1alpha1.IPPoolKind)),
				},
			},
			Spec: ipamv1.IPAddressSpec{
				ClaimRef: ipamv1.IPAddressClaimReference{Name: claim.Name}, PoolRef: claim.Spec.PoolRef,
				Address: addr.String(), Prefix: &b.pool.Spec.Prefix, Gateway: b.pool.Spec.Gateway,
			},
		}
		address.OwnerReferences[1].Controller = new(false)
		return errors.Join(b.Metered.Create(ctx, address), b.Metered.Status().Patch(ctx, claim, patch(
			`{"status":{"addressRef":{"name":%q},"conditions":[{"type":"Ready","status":"True","reason":"Ready","message":"","observedGeneration":1,"lastTransitionTime":%q}]}}`,
			claim.Name, time.Now().UTC().Format(time.RFC3339))))
	}
	return b.Measure(ctx, func() error { return rig.Each(n, serve) }, func() bool { return true })
}
