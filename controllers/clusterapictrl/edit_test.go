package clusterapictrl_test

import (
	"testing"
	"time"

	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
)

func TestTheAddressesOfADeletedPoolStayInItsNetwork(t *testing.T) {
	f := setup(t)
	siteB := func(s *v1alpha1.PoolSpec) { s.Network = "Site-B" }
	old := f.pool(siteB)
	process := f.run()
	f.gets(f.claim("web"), "10.0.0.2")
	f.delete(old)
	create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("new"), Spec: f.spec(siteB)})
	create(f, &v1alpha1.IPPool{ObjectMeta: f.meta("default"), Spec: f.spec()})
	f.gets(f.claim("a", on("IPPool", "new")), "10.0.0.3")
	f.restart(process, 4)
	f.gets(f.claim("b", on("IPPool", "new")), "10.0.0.4")
	f.gets(f.claim("c", on("IPPool", "default")), "10.0.0.2")
}

func TestAHandMadeIPAddressReachesNothingOutsideThePoolsPrefix(t *testing.T) {
	f := setupNetBox(t)
	f.pool()
	c := f.claim("web")
	create(f, &ipamv1.IPAddress{ObjectMeta: f.meta("web"), Spec: ipamv1.IPAddressSpec{
		ClaimRef: ipamv1.IPAddressClaimReference{Name: "web"}, PoolRef: c.Spec.PoolRef, Address: "192.0.2.7", Prefix: new(int32(29)),
	}})
	f.run()
	f.says(c, "False AllocationFailed", "192.0.2.7 is outside", subnet)
	testkit.Equal(t, nil, f.recorded())
	f.delete(c)
	f.gone(c, addressOf(c))
}

func TestAPausedIPAddressIsKeptAlsoWithoutItsCluster(t *testing.T) {
	f := setupNetBox(t)
	f.pool()
	cluster := f.cluster(false)
	process := f.run()
	c := f.gets(f.claim("web", inCluster), "10.0.0.2")
	process.Stop()
	f.patch(addressOf(c), `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":""}}}`)
	f.delete(cluster, c)
	controllertest.Eventually(t, f.restart(nil, 2).Idle)
	f.wantHeld("10.0.0.2")
	f.patch(addressOf(c), `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":null}}}`)
	f.gone(c, addressOf(c))
	f.wantHeld()
}

func TestDeletingPausedOriginalsFreesNoCoolingAddressInNetBox(t *testing.T) {
	f := setupNetBox(t)
	pool, cluster := f.pool(delayed(time.Hour)), f.cluster(false)
	f.run()
	cooling, c := f.gets(f.claim("old", inCluster), "10.0.0.2"), f.gets(f.claim("web", inCluster), "10.0.0.3")
	f.delete(cooling)
	f.gone(cooling)
	f.patch(cluster, `{"spec":{"paused":true}}`)
	controllertest.Eventually(t, func() error { return f.has(c, "Paused", "True") })
	originals := []client.Object{cluster, pool, c}
	f.delete(originals...)
	f.gone(append(originals, addressOf(cooling))...)
	testkit.Equal(t, []string{"10.0.0.2", "10.0.0.3"}, f.recorded())
}

func TestEntriesRemovedJustBeforeTheirPoolLeaveNothingInNetBox(t *testing.T) {
	f := setupNetBox(t)
	pool := f.pool(fixed("absent", "10.0.0.6"))
	process := f.run()
	f.says(pool, "True")
	process.Stop()
	f.patch(pool, `{"spec":{"fixedAddresses":null}}`)
	f.delete(pool)
	f.run()
	f.gone(pool)
	f.wantHeld()
}

func TestAnAddressThatIsNoLongerFixedComesBackToItsClaim(t *testing.T) {
	f := setupNetBox(t)
	pool := f.pool(fixed("api", "10.0.0.6"))
	f.run()
	c := f.gets(f.claim("api"), "10.0.0.6")
	mark := func() any { return f.Objects(netbox.Address)[1].CustomFields[netbox.DefaultHashField] }
	before := mark()
	f.patch(pool, `{"spec":{"fixedAddresses":null}}`)
	f.until("it has the claim's own mark", func() bool { return mark() != before })
	f.force(addressOf(c))
	f.until("it is back", func() bool { return f.areGone(addressOf(c)) != nil })
	f.wantHeld("10.0.0.6")
}

func TestAClaimOnAMisspeltKindSaysSo(t *testing.T) {
	f := setup(t)
	f.pool()
	f.run()
	c := f.claim("web", on("ippool", "lan"))
	f.says(c, "False PoolNotReady", `"ippool"`, "IPPool or GlobalIPPool")
	f.delete(c)
	f.gone(c)
}
