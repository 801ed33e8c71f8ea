package invariant

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
)

// BaremetalRules say that no server is in two tenants' namespaces, no user has
// more leases than its quota, and no lease ends before its password is revoked.
func BaremetalRules(quotas map[string]int, broker string, tenants ...string) []Rule {
	leaseOf := func(obj client.Object) *v1alpha1.Lease { return obj.(*v1alpha1.Baremetaldef).Status.Lease }
	return []Rule{
		exclusive(&metal3.BareMetalHostList{}, func(h *metal3.BareMetalHost) []Holding { return holdings(h.Namespace, h.Name) }, tenants...),
		{
			kind: &v1alpha1.BaremetaldefList{}, namespaces: []string{broker},
			state: func(servers []client.Object) error {
				held := map[string]int{}
				for _, s := range servers {
					if lease := leaseOf(s); lease != nil {
						if held[lease.User]++; held[lease.User] > quotas[lease.User] {
							return fmt.Errorf("user %s is over its quota", lease.User)
						}
					}
				}
				return nil
			},
			step: func(before, after client.Object) error {
				if old, now := leaseOf(before), leaseOf(after); old != nil && (now == nil || now.ID != old.ID) && (old.Release == nil || !old.Release.Revoked) {
					return fmt.Errorf("the lease on %s ended without a release", after.GetName())
				}
				return nil
			},
		},
	}
}

// Baremetal checks that each lease has a pool that reports it, a host and a
// working Secret, that the tenants have no others, and that every other server
// is Free and reset.
func Baremetal(ctx context.Context, c client.Reader, bmc *redfishtest.Server, broker string, tenants ...string) error {
	var servers v1alpha1.BaremetaldefList
	err := list(ctx, c, broker, &servers)
	var want, got []Holding
	for _, s := range servers.Items {
		lease, system := s.Status.Lease, bmc.System(path.Base(s.Spec.BMC.Address))
		switch {
		case lease != nil && s.Status.Phase == v1alpha1.Leased:
			want = append(want, holdings(lease.Pool.Namespace+"/"+s.Name, "a host", "a place in pool "+lease.Pool.Name, "the password "+lease.PasswordHash)...)
		case s.Status.Phase != v1alpha1.Free || system != redfishtest.System{}:
			err = errors.Join(err, fmt.Errorf("leak: %s is %s, and its machine is %+v", s.Name, s.Status.Phase, system))
		}
	}
	for _, tenant := range tenants {
		var (
			pools   v1alpha1.PooldefList
			hosts   metal3.BareMetalHostList
			secrets corev1.SecretList
		)
		err = errors.Join(err, list(ctx, c, tenant, &pools, &hosts, &secrets))
		for _, p := range pools.Items {
			for _, name := range p.Status.Hosts {
				got = append(got, Holding{tenant + "/" + name, "a place in pool " + p.Name})
			}
		}
		for _, h := range hosts.Items {
			got = append(got, Holding{nameOf(&h), "a host"})
		}
		for _, s := range secrets.Items {
			if name, ok := strings.CutSuffix(nameOf(&s), "-proxy"); ok {
				got = append(got, Holding{name, "the password " + baremetal.HashPassword(string(s.Data["password"]))})
			}
		}
	}
	return errors.Join(err, Match("a tenant", want, got))
}
