package clusterapictrl_test

import (
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// wantAttached asserts the metadata that the contract asks of an IPAddress.
func (f *fixture) wantAttached(c *claim, kind string, pool client.Object) {
	f.t.Helper()
	c, address := read(f, c), read(f, addressOf(c))
	testkit.Equal(f.t, []string{"ipam.netclaim.io/release-address"}, c.Finalizers)
	testkit.Equal(f.t, []string{"ipam.cluster.x-k8s.io/protect-address"}, address.Finalizers)
	testkit.Equal(f.t, []metav1.OwnerReference{
		{APIVersion: "ipam.cluster.x-k8s.io/v1beta2", Kind: "IPAddressClaim", Name: c.Name, UID: c.UID, Controller: new(true), BlockOwnerDeletion: new(true)},
		{APIVersion: "ipam.netclaim.io/v1alpha1", Kind: kind, Name: pool.GetName(), UID: pool.GetUID(), Controller: new(false), BlockOwnerDeletion: new(true)},
	}, address.OwnerReferences, cmpopts.SortSlices(func(a, b metav1.OwnerReference) bool { return a.Kind < b.Kind }))
}

func TestAClaimGetsAnAddressAndGivesItBack(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		pool := f.pool()
		f.cluster(false)
		f.run()
		c := f.gets(f.claim("web", inCluster), "10.0.0.2")
		f.wantAttached(c, "IPPool", pool)
		address := read(f, addressOf(c))
		testkit.Equal(t, ipamv1.IPAddressSpec{
			ClaimRef: ipamv1.IPAddressClaimReference{Name: "web"}, PoolRef: c.Spec.PoolRef, Address: "10.0.0.2", Prefix: new(int32(29)), Gateway: gateway,
		}, address.Spec)
		testkit.Equal(t, "prod", address.Labels[clusterv1.ClusterNameLabel])
		f.says(pool, "True Ready")
		f.counts(pool, "5 1 4 0 0 0")
		f.wantHeld("10.0.0.2")

		f.delete(c)
		f.gone(c, address)
		f.wantHeld()
		f.counts(pool, "5 0 5 0 0 0")
		f.gets(f.claim("next"), "10.0.0.2")
	})
}

func TestClaimsOnOtherPoolsAreLeftAlone(t *testing.T) {
	f := setup(t)
	f.pool()
	claims := []*claim{
		f.claim("group", func(c *claim) { c.Spec.PoolRef.APIGroup = "ipam.metal3.io" }),
		f.claim("kind", on("InClusterIPPool", "lan"), func(c *claim) { c.Spec.PoolRef.APIGroup = "ipam.cluster.x-k8s.io" }),
	}
	f.restart(nil, 3)
	for _, c := range claims {
		testkit.Equal(t, c.ResourceVersion, read(f, c).ResourceVersion)
	}
	f.wantHeld()
}

func TestNothingHappensWhilePaused(t *testing.T) {
	const annotate, clear = `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":""}}}`, `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":null}}}`
	byLabel := func(c *claim) { c.Labels = map[string]string{clusterv1.ClusterNameLabel: "prod"} }
	t.Parallel()
	for name, test := range map[string]struct {
		link                func(*claim)
		what, pause, resume string
	}{
		"spec.paused":          {inCluster, "cluster", `{"spec":{"paused":true}}`, `{"spec":{"paused":false}}`},
		"annotation and label": {byLabel, "cluster", annotate, clear},
		"pool":                 {inCluster, "pool", annotate, clear},
		"claim":                {inCluster, "claim", annotate, clear},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			pool, cluster, c := f.pool(), f.cluster(false), f.claim("web", test.link)
			subject := map[string]client.Object{"cluster": cluster, "pool": pool, "claim": c}[test.what]
			f.patch(subject, test.pause)
			version := read(f, c).ResourceVersion
			process := f.restart(nil, 2)
			testkit.Equal(t, version, read(f, c).ResourceVersion)
			f.wantHeld()
			f.patch(subject, test.resume)
			f.gets(c, "10.0.0.2")

			process.Stop()
			f.patch(subject, test.pause)
			f.delete(c)
			f.restart(nil, 2)
			f.wantHeld("10.0.0.2")
			f.patch(subject, test.resume)
			f.gone(c, addressOf(c))
		})
	}
}

func TestAClaimNeedsItsClusterExceptToGo(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		f.pool()
		c := f.claim("web", inCluster)
		f.restart(nil, 2)
		testkit.Equal(t, c.ResourceVersion, read(f, c).ResourceVersion)
		cluster := f.cluster(false)
		f.gets(c, "10.0.0.2")
		f.delete(cluster, c)
		f.gone(c, addressOf(c))
		f.wantHeld()
	})
}

func TestAWaitingClaimSaysWhy(t *testing.T) {
	f := setup(t)
	f.run()
	c := f.claim("web")
	f.says(c, "False PoolNotReady", "IPPool "+f.ns+"/lan does not exist")
	pool := f.pool(func(s *v1alpha1.PoolSpec) { s.Addresses = []string{"10.0.0.6-10.0.0.2"} })
	f.says(pool, "False InvalidSpec", "spec.addresses", "10.0.0.6-10.0.0.2")
	f.says(c, "False PoolNotReady", "spec.addresses")
	f.patch(pool, `{"spec":{"addresses":["10.0.0.2"]}}`)
	f.gets(c, "10.0.0.2")
	second := f.claim("second")
	f.says(second, "False PoolExhausted", "lan has no free address")
	f.patch(pool, `{"spec":{"addresses":[" 10.0.0.2 - 10.0.0.3 "]}}`)
	f.gets(second, "10.0.0.3")
}

func TestAnothersIPAddressIsNeverTouched(t *testing.T) {
	f := setup(t)
	f.pool()
	other := create(f, &ipamv1.IPAddress{ObjectMeta: f.meta("web"), Spec: ipamv1.IPAddressSpec{
		ClaimRef: ipamv1.IPAddressClaimReference{Name: "web"}, Address: "::ffff:10.0.0.2", Prefix: new(int32(29)),
		PoolRef: ipamv1.IPPoolReference{APIGroup: "ipam.cluster.x-k8s.io", Kind: "InClusterIPPool", Name: "lan"},
	}})
	f.run()
	c := f.claim("web")
	f.says(c, "False AllocationFailed", "InClusterIPPool lan")
	f.gets(f.claim("next"), "10.0.0.3")
	f.delete(c)
	f.gone(c)
	testkit.Equal(t, other.ResourceVersion, read(f, other).ResourceVersion)

	c = f.claim("web")
	f.says(c, "False AllocationFailed")
	f.delete(other)
	f.gets(c, "10.0.0.2")
}

func TestAnIPAddressOutlivesItsDeletion(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		f.pool()
		f.run()
		first, c := f.gets(f.claim("first"), "10.0.0.2"), f.gets(f.claim("web"), "10.0.0.3")
		f.delete(first)
		f.gone(first)
		uid := read(f, addressOf(c)).UID
		f.force(addressOf(c))
		f.until("it is back", func() bool { return f.areGone(addressOf(c)) != nil && read(f, addressOf(c)).UID != uid })
		f.delete(addressOf(c))
		f.gets(f.claim("next"), "10.0.0.2")
		f.gets(c, "10.0.0.3")
		f.delete(c)
		f.gone(c, addressOf(c))
		f.wantHeld("10.0.0.2")
	})
}

func TestOneGlobalPoolServesTwoNamespaces(t *testing.T) {
	for name, inNetBox := range sources {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, inNetBox)
			f.also = []string{plane.Namespace(t)}
			pool := f.globalPool()
			a := f.claim("web", on("GlobalIPPool", pool.Name))
			b := f.claim("web", on("GlobalIPPool", pool.Name), func(c *claim) { c.Namespace = f.also[0] })
			f.run()
			if x, y := f.served(a), f.served(b); x == y {
				t.Errorf("both have %s", x)
			}
			f.wantAttached(b, "GlobalIPPool", pool)
			f.until("both are counted", func() bool { return read(f, pool).Status.Addresses.Used == "2" })
			f.delete(a, b, pool)
			f.gone(a, b, pool)
			f.wantHeld()
		})
	}
}

func TestOneNamespaceCanBeServedAlone(t *testing.T) {
	f := newFixture(t, false)
	f.also, f.opts.Namespace = []string{plane.Namespace(t)}, f.ns
	pool := f.globalPool()
	defer f.delete(pool)
	f.pool()
	ignored := []*claim{f.claim("global", on("GlobalIPPool", pool.Name)), f.claim("web", func(c *claim) { c.Namespace = f.also[0] })}
	f.restart(nil, 4)
	f.gets(f.claim("web"), "10.0.0.2")
	for _, c := range ignored {
		testkit.Equal(t, c.ResourceVersion, read(f, c).ResourceVersion)
	}
	testkit.Equal(t, pool.ResourceVersion, read(f, pool).ResourceVersion)
}
