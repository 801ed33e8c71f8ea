package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

var clusterapiDomain = &domain{name: "clusterapi", types: runtime.SchemeBuilder{clusterapictrl.AddToScheme}, setUp: func(_ context.Context, d *domain) error {
	const prefix, gateway = "10.2.0.0/24", "10.2.0.1"
	sim := d.startNetBox(
		netboxtest.Object{Kind: netbox.Prefix, Value: prefix},
		netboxtest.Object{Kind: netbox.Address, Value: "10.2.0.4/24", Description: "a person's"},
	)
	secret := &corev1.Secret{ObjectMeta: d.meta("netbox"), StringData: map[string]string{v1alpha1.SecretURLKey: sim.URL, v1alpha1.SecretTokenKey: netboxtest.Token}}
	// The first two pools compete for the same addresses.
	shared := v1alpha1.PoolSpec{Addresses: []string{"10.3.0.0/24"}, Prefix: 24, Gateway: "10.3.0.1", ReuseDelay: &metav1.Duration{Duration: time.Second}}
	pools := objects(
		&v1alpha1.GlobalIPPool{ObjectMeta: named("global"), Spec: shared},
		&v1alpha1.IPPool{ObjectMeta: d.meta("local"), Spec: shared},
		&v1alpha1.IPPool{ObjectMeta: d.meta("netbox"), Spec: v1alpha1.PoolSpec{
			NetBox: &v1alpha1.NetBoxSource{Prefix: prefix, Instance: instance, SecretName: secret.Name}, Prefix: 24, Gateway: gateway,
		}},
	)
	d.fixed = append(objects(secret), pools...)

	for _, pool := range pools {
		d.edit(pool, func() string { return fmt.Sprintf(`{"spec":{"reuseDelay":%s}}`, pick(d.rand, "null", `"1s"`, `"4s"`)) })
	}
	d.vary("machine", 32, func(name string, _ int) []client.Object {
		ref := ipamv1.IPPoolReference{APIGroup: v1alpha1.GroupVersion.Group, Kind: v1alpha1.IPPoolKind, Name: pick(d.rand, "global", "local", "netbox", "netbox")}
		if ref.Name == "global" {
			ref.Kind = v1alpha1.GlobalIPPoolKind
		}
		return objects(&ipamv1.IPAddressClaim{ObjectMeta: d.meta(name), Spec: ipamv1.IPAddressClaimSpec{PoolRef: ref}})
	}, func(int) string { return fmt.Sprintf(`{"metadata":{"labels":{"edit":"%d"}}}`, d.rand.Uint32()) })

	d.rules = invariant.ClusterAPIRules(d.name)
	d.ready = []client.ObjectList{&v1alpha1.GlobalIPPoolList{}, &v1alpha1.IPPoolList{}, &ipamv1.IPAddressClaimList{}}
	d.atRest = func(ctx context.Context) error { return invariant.ClusterAPI(ctx, d.Client, sim, d.name, gateway) }
	return nil
}}
