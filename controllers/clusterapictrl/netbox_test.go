package clusterapictrl_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func TestAnIPPoolUsesOnlyItsOwnSecret(t *testing.T) {
	f := setupNetBox(t) // the controller's own credentials would work
	elsewhere := f.secret()
	elsewhere.Namespace = plane.Namespace(t)
	create(f, elsewhere)
	pool := create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("lan"), Spec: f.spec()})
	f.run()
	c, abandoned := f.claim("web"), f.claim("abandoned")
	f.says(pool, "False NetBoxNotReady", "no Secret "+f.ns+"/netbox")
	f.says(abandoned, "False PoolNotReady", "no Secret")
	f.delete(abandoned)
	f.gone(abandoned)
	testkit.Equal(t, 0, f.Requests())

	// An edit of the pool spares the test the wait for its next poll.
	secret := f.secret()
	secret.StringData["token"] = "wrongsecret"
	create(f, secret)
	f.patch(pool, `{"metadata":{"labels":{"try":"1"}}}`)
	f.says(c, "False PoolNotReady", "does not accept the token")
	if f.has(pool, "Ready", "wrongsecret") == nil {
		t.Error("the status has the token")
	}
	f.patch(secret, fmt.Sprintf(`{"stringData":{"token":%q}}`, netboxtest.TokenV2))
	f.patch(pool, `{"metadata":{"labels":{"try":"2"}}}`)
	f.gets(c, "10.0.0.2")
}

func TestAPoolIsNotReadyUntilItsGatewayIsInNetBox(t *testing.T) {
	f := setupNetBox(t)
	f.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && r.URL.Path == "/api/ipam/ip-addresses/" {
			simtest.Down(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	pool, c := f.pool(), f.claim("web")
	f.run()
	f.says(pool, "False NetBoxNotReady", "recording the gateway")
	f.says(c, "False PoolNotReady")
	testkit.Equal(t, 0, len(f.Objects(netbox.Address)))
	f.SetFault(nil)
	f.patch(pool, `{"metadata":{"labels":{"try":"1"}}}`)
	f.gets(c, "10.0.0.2")
	testkit.Equal(t, "10.0.0.1/29", f.Objects(netbox.Address)[0].Value)
}

func TestAnOutageTakesNothingFromAClaim(t *testing.T) {
	f := setupNetBox(t)
	pool := f.pool()
	process := f.run()
	kept, deleted := f.gets(f.claim("kept"), "10.0.0.2"), f.gets(f.claim("deleted"), "10.0.0.3")
	version := read(f, kept).ResourceVersion
	f.SetFault(simtest.Down)
	f.restart(process, 3)
	f.says(pool, "False NetBoxNotReady", "502")
	f.delete(deleted)
	f.says(deleted, "False ReleaseFailed", "502")
	testkit.Equal(t, version, read(f, kept).ResourceVersion)
	f.SetFault(nil)
	f.gone(deleted)
	f.says(pool, "True")
	f.wantHeld("10.0.0.2")
}

func TestALateAllocationLeavesNoTwin(t *testing.T) {
	f := setupNetBox(t)
	later := make(chan func(), 1)
	f.SetFault(simtest.Once(http.MethodPost, "available-ips", simtest.Postpone(later)))
	f.pool()
	f.run()
	f.gets(f.claim("web"), "10.0.0.2")
	(<-later)()
	f.until("the twin is gone", func() bool { return len(f.recorded()) == 1 })
	f.wantHeld("10.0.0.2")
}

func TestObjectsThatAPersonDeletesAreNeverHandedOutAgain(t *testing.T) {
	f := setupNetBox(t)
	f.pool()
	f.run()
	f.gets(f.claim("web"), "10.0.0.2")
	for _, o := range f.Objects(netbox.Address) {
		f.Delete(netbox.Address, o.ID)
	}
	f.gets(f.claim("next"), "10.0.0.3")
	f.wantHeld("10.0.0.2", "10.0.0.3")
	testkit.Equal(t, 3, len(f.Objects(netbox.Address)))
}

func TestAnAddressGivenToAnotherInNetBoxIsReportedAndLeftThere(t *testing.T) {
	f := setupNetBox(t)
	f.pool()
	process := f.run()
	c := f.gets(f.claim("web"), "10.0.0.2")
	process.Stop()
	f.Delete(netbox.Address, f.Objects(netbox.Address)[1].ID)
	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.2/29", Description: "printer"})
	f.run()
	f.says(c, "False AllocationFailed", "printer")
	f.delete(c)
	f.gone(c)
	testkit.Equal(t, []string{"10.0.0.2"}, f.recorded())
}

func TestAPoolAndItsSecretOutlastTheirClaims(t *testing.T) {
	f := setupNetBox(t)
	pool, secret := f.pool(), &corev1.Secret{ObjectMeta: f.meta("netbox")}
	process := f.run()
	c := f.gets(f.claim("web"), "10.0.0.2")
	f.delete(secret, pool)
	f.says(pool, "False Deleting")
	f.says(f.claim("late"), "False PoolNotReady", "being deleted")
	process.Stop()
	f.delete(c)
	f.run()
	f.gone(c, pool, secret)
	f.wantHeld()
}

func TestABurstOfClaimsSharesItsNetBoxRequests(t *testing.T) {
	const n = 100
	f := newFixture(t, true)
	f.AddPrefix("10.1.0.0/16")
	f.pool(func(s *v1alpha1.PoolSpec) { s.NetBox.Prefix, s.Prefix, s.Gateway = "10.1.0.0/16", 16, "" })
	var claims []*claim
	for i := range n {
		claims = append(claims, f.claim(fmt.Sprint("c", i)))
	}
	f.run()
	seen := map[string]bool{}
	for _, c := range claims {
		seen[f.served(c)] = true
	}
	testkit.Equal(t, [2]int{n, n}, [2]int{len(seen), len(f.recorded())})
	// The pool's checks go by the clock, so only writes are the same on any machine.
	if writes := f.Writes(); writes > n/4 {
		t.Errorf("%d claims took %d writes to NetBox", n, writes)
	}
}

// A release whose reply is lost leaves the same behind, if the delay is then raised.
func TestACoolingAddressThatNetBoxGaveToAnotherIsNotTakenBack(t *testing.T) {
	f := setupNetBox(t)
	pool := f.pool(delayed(time.Hour))
	f.run()
	old := f.gets(f.claim("web"), "10.0.0.2")
	f.delete(old)
	f.gone(old)
	f.Delete(netbox.Address, f.Objects(netbox.Address)[1].ID)
	f.gets(f.claim("other"), "10.0.0.2")

	again := f.claim("web")
	f.says(again, "False AllocationFailed", "other")
	f.patch(pool, `{"spec":{"reuseDelay":null}}`)
	f.gets(again, "10.0.0.3")
	f.wantHeld("10.0.0.2", "10.0.0.3")
}
