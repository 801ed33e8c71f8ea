package clusterapictrl_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// second returns the same namespace and NetBox on another API server.
func (f *fixture) second() *fixture {
	target.Require(f.t)
	g := *f
	g.plane = target
	create(&g, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.ns}})
	return &g
}

// copyOf returns what a backup keeps at the least: names, labels, annotations
// and, since the API server drops a new resource's status, the spec.
func copyOf[T client.Object](f *fixture, obj T) T {
	obj = read(f, obj)
	obj.SetUID("")
	obj.SetResourceVersion("")
	obj.SetManagedFields(nil)
	obj.SetOwnerReferences(nil)
	obj.SetFinalizers(nil)
	return obj
}

// gapped returns claims with 10.0.0.3 and 10.0.0.4, which a new start would not give.
func (f *fixture) gapped(edits ...func(*claim)) (a, b *claim) {
	first := f.gets(f.claim("first"), "10.0.0.2")
	a, b = f.gets(f.claim("a", edits...), "10.0.0.3"), f.gets(f.claim("b", edits...), "10.0.0.4")
	f.delete(first)
	f.gone(first)
	return a, b
}

func TestAMoveKeepsEveryAddress(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		g := f.second()
		pool, cluster := f.pool(), f.cluster(false)
		f.run()
		g.run()
		a, b := f.gapped(inCluster)
		f.patch(cluster, `{"spec":{"paused":true}}`)
		writes := f.Writes()

		// In clusterctl's order, owners first.
		originals := []client.Object{cluster, pool, a, b, addressOf(a), addressOf(b)}
		create(g, copyOf(f, cluster))
		moved := create(g, copyOf(f, pool))
		if f.inNetBox {
			secret := read(f, f.secret())
			if _, ok := secret.Labels["clusterctl.cluster.x-k8s.io/move"]; !ok {
				t.Error("clusterctl would leave the Secret behind")
			}
			create(g, copyOf(f, secret))
			originals = slices.Insert(originals, 2, client.Object(secret))
		}
		for _, c := range []*claim{b, a} {
			create(g, copyOf(f, c))
			create(g, copyOf(f, addressOf(c)))
		}
		for _, obj := range slices.Backward(originals) {
			f.patch(obj, `{"metadata":{"annotations":{"clusterctl.cluster.x-k8s.io/delete-for-move":""}}}`)
			f.force(obj)
		}
		f.gone(originals...)

		g.patch(cluster, `{"spec":{"paused":false}}`)
		g.wantAttached(g.gets(a, "10.0.0.3"), "IPPool", moved)
		g.wantAttached(g.gets(b, "10.0.0.4"), "IPPool", moved)
		g.counts(moved, "5 2 3 0 0 0")
		g.wantHeld("10.0.0.3", "10.0.0.4")
		testkit.Equal(t, writes, f.Writes())

		g.gets(g.claim("new"), "10.0.0.2")
		g.delete(a)
		g.gone(a)
		g.wantHeld("10.0.0.2", "10.0.0.4")
	})
}

func TestDeletingPausedOriginalsByHandFreesNothingInNetBox(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]bool{"at once": false, "while the controller is down": true} {
		t.Run(name, func(t *testing.T) {
			f := setupNetBox(t)
			pool, cluster := f.pool(fixed("api", "10.0.0.6")), f.cluster(false)
			process := f.run()
			c := f.gets(f.claim("web", inCluster), "10.0.0.2")
			writes := f.Writes()
			f.patch(cluster, `{"spec":{"paused":true}}`)
			if restart {
				controllertest.Eventually(t, func() error { return f.has(c, "Paused", "True") })
				process.Stop()
			}
			originals := []client.Object{cluster, pool, f.secret(), addressOf(c), c}
			if f.delete(originals...); restart {
				f.run()
			}
			f.gone(originals...)
			testkit.Equal(t, writes, f.Writes())
			testkit.Equal(t, []string{"10.0.0.2", "10.0.0.6"}, f.recorded())
		})
	}
}

func TestAClaimThatWasPausedAndResumedIsReleased(t *testing.T) {
	f := setupNetBox(t)
	f.pool()
	cluster := f.cluster(false)
	f.run()
	c := f.gets(f.claim("web", inCluster), "10.0.0.2")
	f.patch(cluster, `{"spec":{"paused":true}}`)
	controllertest.Eventually(t, func() error { return f.has(c, "Paused", "True") })
	f.patch(cluster, `{"spec":{"paused":false}}`)
	f.until("it has resumed", func() bool { return f.has(c, "Paused") != nil })
	f.delete(cluster, c)
	f.gone(c)
	f.wantHeld()
}

// clusterctl leaves the IPAddresses of a GlobalIPPool in the source.
func TestAnIPAddressThatAMoveLeavesBehindHoldsItsAddressAndFreesNothing(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		f.opts.Grace = time.Millisecond
		f.pool()
		f.run()
		c := f.gets(f.claim("web"), "10.0.0.2")
		f.patch(c, `{"metadata":{"annotations":{"clusterctl.cluster.x-k8s.io/delete-for-move":""}}}`)
		f.force(c)
		f.gets(f.claim("next"), "10.0.0.3")
		f.delete(addressOf(c))
		f.gone(addressOf(c))
		if f.inNetBox {
			testkit.Equal(t, []string{"10.0.0.2", "10.0.0.3"}, f.recorded())
		}
	})
}

func TestARestoreKeepsEveryAddressInAnyOrder(t *testing.T) {
	restores := map[string]func(f, g *fixture, a, b *claim){
		"claims alone": func(f, g *fixture, a, b *claim) {
			create(g, copyOf(f, b))
			create(g, copyOf(f, a))
		},
		"IPAddresses first, and claims without annotations": func(f, g *fixture, a, b *claim) {
			create(g, copyOf(f, addressOf(a)))
			create(g, copyOf(f, addressOf(b)))
			g.counts(&v1alpha1.IPPool{ObjectMeta: g.meta("lan")}, "5 2 3 0 0 0")
			g.claim(b.Name)
			g.claim(a.Name)
		},
		"IPAddresses first, with owners that the collector misses": func(f, g *fixture, a, b *claim) {
			for _, c := range []*claim{b, a} {
				old, address := read(f, addressOf(c)), copyOf(f, addressOf(c))
				address.OwnerReferences, address.Finalizers = old.OwnerReferences, old.Finalizers
				create(g, address)
				g.until("it is collected", func() bool { return read(g, address).DeletionTimestamp != nil })
				create(g, copyOf(f, c))
			}
		},
	}
	t.Parallel()
	for name, restore := range restores {
		t.Run(name, func(t *testing.T) {
			eachSource(t, func(_ *testing.T, f *fixture) {
				g := f.second()
				f.pool()
				process := f.run()
				a, b := f.gapped()
				process.Stop()
				g.pool()
				g.run()
				restore(f, g, a, b)
				g.gets(a, "10.0.0.3")
				g.gets(b, "10.0.0.4")
				g.wantHeld("10.0.0.3", "10.0.0.4")
				g.delete(a, b)
				g.gone(a, b)
				g.wantHeld()
			})
		})
	}
}

func TestARecordedAddressIsNeitherSharedNorSilentlyReplaced(t *testing.T) {
	f := setup(t)
	f.pool()
	f.run()
	original := f.gets(f.claim("web"), "10.0.0.2")
	saved, renamed := copyOf(f, original), copyOf(f, original)
	renamed.Name = "renamed"
	f.gets(create(f, renamed), "10.0.0.3")

	f.delete(original)
	f.gone(original)
	f.gets(f.claim("heir"), "10.0.0.2")
	f.says(create(f, saved), "False AllocationFailed", "already allocated to "+f.ns+"/heir", "remove the annotation")
	testkit.Equal(t, ipamv1.IPAddressReference{}, read(f, saved).Status.AddressRef)
	f.patch(saved, `{"metadata":{"annotations":null}}`)
	f.gets(saved, "10.0.0.4")
}

func TestACoolingAddressMovesAndWaitsOutAPause(t *testing.T) {
	eachSource(t, func(_ *testing.T, f *fixture) {
		g := f.second()
		pool, cluster := f.pool(delayed(time.Hour)), f.cluster(false)
		process := f.run()
		c := f.gets(f.claim("old", inCluster), "10.0.0.2")
		f.delete(c)
		f.gone(c)
		process.Stop()

		g.cluster(true)
		g.pool() // whose delay is over
		create(g, copyOf(f, addressOf(c)))
		g.run()
		g.gets(g.claim("new"), "10.0.0.3")
		g.counts(pool, "5 2 3 0 1 0")
		g.patch(cluster, `{"spec":{"paused":false}}`)
		g.gone(addressOf(c))
		g.wantHeld("10.0.0.3")
	})
}
