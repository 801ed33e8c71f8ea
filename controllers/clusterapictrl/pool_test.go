package clusterapictrl_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

func delayed(d time.Duration) edit {
	return func(s *v1alpha1.PoolSpec) { s.ReuseDelay = &metav1.Duration{Duration: d} }
}

func fixed(name, address string) edit {
	return func(s *v1alpha1.PoolSpec) {
		s.FixedAddresses = append(s.FixedAddresses, v1alpha1.FixedAddress{ClaimName: name, Address: address})
	}
}

func TestAnIPv6SubnetIsCountedExactly(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		f.AddPrefix("fd00::/64")
		pool := f.pool(func(s *v1alpha1.PoolSpec) {
			if s.Prefix, s.Gateway = 64, "FD00::1"; f.inNetBox {
				s.NetBox.Prefix = "FD00::/64"
			} else {
				s.Addresses = []string{"FD00::/64"}
			}
		})
		f.run()
		f.gets(f.claim("web"), "fd00::2")
		f.counts(pool, "18446744073709551614 1 18446744073709551613 0 0 0")
		controllertest.Eventually(t, func() error {
			return controllertest.Exports(fmt.Sprintf(`netclaim_pool_size{kind="IPPool",name=%q,of="addresses",resource_namespace=%q} 1.8446744073709552e+19`, pool.Name, f.ns))
		})
	})
}

func TestWaitingClaimsAreServedAsSpaceFreesAndNotByPolling(t *testing.T) {
	eachSource(t, func(_ *testing.T, f *fixture) {
		f.pool()
		f.run()
		full := f.fill()
		var waiting []*claim
		for i := range 3 {
			waiting = append(waiting, f.claim(fmt.Sprint("waiting-", i)))
			f.says(waiting[i], "False PoolExhausted")
		}
		// Polls fall on whole intervals, so three in a row would take two of them.
		start := time.Now()
		for i := range waiting {
			f.delete(full[i])
			f.until("one more is served", func() bool {
				n := 0
				for _, c := range waiting {
					if f.has(c, "Ready", "True") == nil {
						n++
					}
				}
				return n > i
			})
		}
		if took := time.Since(start); took >= 2*controllers.PollInterval {
			f.t.Errorf("serving three took %v", took)
		}
		f.wantHeld("10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5", "10.0.0.6")
	})
}

func TestAFixedAddressGoesOnlyToItsName(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		pool := f.pool(fixed("api", "10.0.0.2"))
		f.run()
		web := f.gets(f.claim("web"), "10.0.0.3")
		f.counts(pool, "5 1 3 1 0 0")
		api := f.gets(f.claim("api"), "10.0.0.2")
		f.delete(api)
		f.gone(api, addressOf(api))
		f.gets(f.claim("other"), "10.0.0.4")
		api = f.gets(f.claim("api"), "10.0.0.2")

		// An address that is fixed while another has it comes when that one goes.
		f.patch(pool, `{"spec":{"fixedAddresses":[{"claimName":"late","address":"10.0.0.3"}]}}`)
		f.says(pool, "True")
		late := f.claim("late")
		f.says(late, "False AllocationFailed", "10.0.0.3", f.ns+"/web")
		f.delete(web, api)
		f.gets(late, "10.0.0.3")
		f.gone(api)
		f.wantHeld("10.0.0.3", "10.0.0.4")
	})
}

func TestTheReuseDelaySurvivesARestartAndHoldsUpNoDeletion(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		pool := f.pool(delayed(time.Hour))
		process := f.run()
		full := f.fill()
		f.delete(full[0], full[1])
		f.gone(full[0], full[1])
		f.restart(process, 6)
		next := f.claim("next")
		f.says(next, "False PoolExhausted")
		f.counts(pool, "5 5 0 0 2 0")

		// The same name is the same machine, as far as anyone can tell.
		f.wantAttached(f.gets(f.claim(full[1].Name), "10.0.0.3"), "IPPool", pool)
		f.counts(pool, "5 5 0 0 1 0")

		released, err := time.Parse(time.RFC3339, read(f, addressOf(full[0])).Annotations[v1alpha1.ReleasedAnnotation])
		testkit.Must(t, err)
		delay := time.Since(released).Round(time.Second) + 2*time.Second
		f.patch(pool, fmt.Sprintf(`{"spec":{"reuseDelay":%q}}`, delay))
		f.gets(next, "10.0.0.2")
		if early := delay - time.Since(released); early > 0 {
			t.Errorf("it was reused %v early", early)
		}
		f.gone(addressOf(full[0]))
		f.wantHeld("10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5", "10.0.0.6")
	})
}

func TestACoolingAddressThatThePoolHasDroppedIsNotReused(t *testing.T) {
	f := setup(t)
	pool := f.pool(delayed(time.Hour))
	f.run()
	c := f.gets(f.claim("web"), "10.0.0.2")
	f.delete(c)
	f.gone(c)
	f.patch(pool, `{"spec":{"excludedAddresses":["10.0.0.2"]}}`)
	f.says(pool, "True")
	c = f.claim("web")
	f.says(c, "False AllocationFailed", "reuse delay")
	f.patch(pool, `{"spec":{"reuseDelay":null}}`)
	f.gets(c, "10.0.0.3")
}

func TestAPoolThatShrinksKeepsAndReportsTheAddressesInUse(t *testing.T) {
	f := setup(t)
	pool := f.pool()
	process := f.run()
	c := f.gets(f.claim("web"), "10.0.0.2")
	f.patch(pool, `{"spec":{"addresses":["10.0.0.5-10.0.0.6"]}}`)
	f.counts(pool, "2 0 2 0 0 1")
	testkit.Must(t, f.has(pool, "AddressesInRange", "False OutOfRange", "10.0.0.2 ("+f.ns+"/web)"))
	f.restart(process, 2)
	f.gets(c, "10.0.0.2")
	f.gets(f.claim("next"), "10.0.0.5")
	f.delete(c)
	f.counts(pool, "2 1 1 0 0 0")
	testkit.Must(t, f.has(pool, "AddressesInRange", "True"))
}

func TestAnInClusterPoolCanGoAndComeBack(t *testing.T) {
	f := setup(t)
	pool := f.pool()
	f.run()
	a, b := f.gets(f.claim("a"), "10.0.0.2"), f.gets(f.claim("b"), "10.0.0.3")
	f.delete(pool)
	f.gone(pool)
	f.delete(b)
	f.gone(b, addressOf(b))
	pool = f.pool()
	f.gets(f.claim("c"), "10.0.0.3")
	f.until("it has its new owner", func() bool { return read(f, addressOf(a)).OwnerReferences[1].UID == pool.UID })
	f.gets(a, "10.0.0.2")
}

func TestOverlappingPoolsShareNoAddressUnlessTheirNetworksDiffer(t *testing.T) {
	f := setup(t)
	f.pool()
	create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("same"), Spec: f.spec()})
	nat := create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("nat"), Spec: f.spec(func(s *v1alpha1.PoolSpec) { s.Network = "site-b" })})
	f.run()
	a := f.gets(f.claim("a"), "10.0.0.2")
	f.gets(f.claim("b", on("IPPool", "same")), "10.0.0.3")
	c := f.gets(f.claim("c", on("IPPool", "nat")), "10.0.0.2")

	f.patch(nat, `{"spec":{"network":null}}`)
	f.says(c, "False AllocationFailed", "10.0.0.2 is already allocated to "+f.ns+"/a")
	f.delete(a)
	f.gets(c, "10.0.0.2")
}

func TestTheAPIServerRefusesAPoolThatCannotBe(t *testing.T) {
	f := setupNetBox(t)
	for want, change := range map[string]edit{
		"cannot have excludedAddresses": func(s *v1alpha1.PoolSpec) { s.ExcludedAddresses = []string{"10.0.0.4"} },
		"either addresses or netbox":    func(s *v1alpha1.PoolSpec) { s.Addresses = []string{subnet} },
		"needs netbox.secretName":       func(s *v1alpha1.PoolSpec) { s.NetBox.SecretName = "" },
		"without a namespace":           func(s *v1alpha1.PoolSpec) { s.NetBox.SecretName = "default/netbox" },
		"spec.netbox.instance":          func(s *v1alpha1.PoolSpec) { s.NetBox.Instance = "" },
		"use netbox.vrf":                func(s *v1alpha1.PoolSpec) { s.Network = "a" },
		"spec.reuseDelay":               delayed(-time.Second),
	} {
		testkit.Fails(t, plane.Client.Create(t.Context(), &v1alpha1.IPPool{ObjectMeta: f.meta("bad"), Spec: f.spec(change)}), nil, want)
	}
	testkit.Fails(t, plane.Client.Create(t.Context(), &v1alpha1.GlobalIPPool{ObjectMeta: f.meta("bad"), Spec: f.spec()}), nil, "has no netbox.secretName")
	pool := f.pool()
	for patch, want := range map[string]string{
		`{"spec":{"netbox":{"instance":"west"}}}`:           "immutable",
		`{"spec":{"netbox":null,"addresses":["10.0.0.2"]}}`: "cannot change between",
		`{"spec":{"reuseDelay":"1d"}}`:                      "spec.reuseDelay",
	} {
		testkit.Fails(t, f.tryPatch(pool, patch), nil, want)
	}
}

func TestARestartWritesNothing(t *testing.T) {
	eachSource(t, func(t *testing.T, f *fixture) {
		pool := f.pool(delayed(time.Hour))
		process := f.run()
		full := f.fill()
		seen := 6
		if !f.inNetBox { // there, asking for space is a write
			f.says(f.claim("waiting"), "False PoolExhausted")
			seen++
		}
		f.delete(full[0])
		f.counts(pool, "5 5 0 0 1 0")
		f.gone(full[0])
		process = f.restart(process, seen)
		controllertest.Eventually(t, process.Idle)
		testkit.Equal(t, [2]int{}, [2]int{process.Writes(), process.Events()})
	})
}
