package invariant

import (
	"context"
	"errors"
	"slices"

	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// ClusterAPIRules say that no two IPAddresses of a namespace are the same, and
// that none changes.
func ClusterAPIRules(namespace string) []Rule {
	return []Rule{lasting(&ipamv1.IPAddressList{}, func(a *ipamv1.IPAddress) []string { return []string{a.Spec.Address} }, namespace).
		without(func(a client.Object) bool {
			// NetBox frees one that has cooled before its IPAddress can go.
			return a.GetAnnotations()[v1alpha1.ReleasedAnnotation] != "" && a.GetAnnotations()[v1alpha1.NetBoxIDAnnotation] != ""
		})}
}

// ClusterAPI checks that each claim of a namespace has an IPAddress of its own,
// that there is no other, not even a cooling one, and that NetBox has those of
// its IPPools and, but for the gateways, nothing else of the namespace's.
func ClusterAPI(ctx context.Context, c client.Reader, sim *netboxtest.Server, namespace string, gateways ...string) error {
	var (
		claims    ipamv1.IPAddressClaimList
		addresses ipamv1.IPAddressList
		pools     v1alpha1.IPPoolList
	)
	if err := list(ctx, c, namespace, &claims, &addresses, &pools); err != nil {
		return err
	}
	var claimed, made, held, want []Holding
	for _, claim := range claims.Items {
		claimed = append(claimed, Holding{nameOf(&claim), "an IPAddress from " + claim.Spec.PoolRef.Name})
	}
	for _, a := range addresses.Items {
		h, pool := Holding{nameOf(&a), a.Spec.Address}, a.Spec.PoolRef.Name
		made, held = append(made, Holding{h.Owner, "an IPAddress from " + pool}), append(held, h)
		if slices.ContainsFunc(pools.Items, func(p v1alpha1.IPPool) bool { return p.Name == pool && p.Spec.NetBox != nil }) {
			want = append(want, h)
		}
	}
	got := slices.DeleteFunc(recorded(sim, netbox.Address, namespace), func(h Holding) bool { return slices.Contains(gateways, h.Value) })
	return errors.Join(Match("the cluster", claimed, made), Disjoint(held), Match("NetBox", want, got))
}
