package usage

import (
	"maps"
	"math/big"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	baremetal "github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	egress "github.com/netclaim/netclaim/egress/api/v1alpha1"
	floatingip "github.com/netclaim/netclaim/floatingip/api/v1beta1"
	clusterapi "github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// Egress returns each CIDR of the pools.
func Egress(ipams []egress.EgressIPAM) (pools []Pool) {
	for _, o := range ipams {
		for _, c := range o.Status.CIDRs {
			used := big.NewInt(c.Used)
			pools = append(pools, poolOf("EgressIPAM", &o, c.CIDR, used, new(big.Int).Add(used, big.NewInt(c.Free))))
		}
	}
	return pools
}

// FloatingIP returns how many of each Set's nodes are served.
func FloatingIP(sets []floatingip.FloatingIPSet) (pools []Pool) {
	for _, o := range sets {
		pools = append(pools, count("FloatingIPSet", &o, "nodes with an address", o.Status.Attached, o.Status.Matching))
	}
	return pools
}

// Baremetal returns how many of a namespace's servers are lent or kept back, and
// the hosts of each pool and user.
func Baremetal(servers []baremetal.Baremetaldef, defs []baremetal.Pooldef, users []baremetal.PoolUser) (pools []Pool) {
	all, taken := map[string]int32{}, map[string]int32{}
	for i := range servers {
		o := &servers[i]
		if all[o.Namespace]++; o.Status.Lease != nil || o.Status.Quarantine != nil || o.Spec.Unschedulable {
			taken[o.Namespace]++
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(all)) {
		pools = append(pools, count("Inventory", &metav1.ObjectMeta{Name: namespace}, "servers", taken[namespace], all[namespace]))
	}
	for _, o := range defs {
		pools = append(pools, count("Pooldef", &o, "hosts wanted", o.Status.Replicas, o.Spec.Replicas))
	}
	for _, o := range users {
		pools = append(pools, count("PoolUser", &o, "hosts allowed", o.Status.Leased, o.Spec.MaxHosts))
	}
	return pools
}

// ClusterAPI returns the pools that have been counted.
func ClusterAPI(local []clusterapi.IPPool, global []clusterapi.GlobalIPPool) (pools []Pool) {
	add := func(kind string, obj metav1.Object, status clusterapi.PoolStatus) {
		total, counted := new(big.Int).SetString(status.Addresses.Total, 10)
		if free, ok := new(big.Int).SetString(status.Addresses.Free, 10); ok && counted {
			pools = append(pools, poolOf(kind, obj, "addresses", free.Sub(total, free), total))
		}
	}
	for _, o := range local {
		add(clusterapi.IPPoolKind, &o, o.Status)
	}
	for _, o := range global {
		add(clusterapi.GlobalIPPoolKind, &o, o.Status)
	}
	return pools
}

func count(kind string, obj metav1.Object, of string, used, size int32) Pool {
	return poolOf(kind, obj, of, big.NewInt(int64(used)), big.NewInt(int64(size)))
}
