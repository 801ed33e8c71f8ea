package baremetalctrl_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

var running = redfishtest.System{On: true, BootOverride: "Continuous", BootTarget: "Cd", Image: "https://images.example/boot.iso"}

func (f *fixture) deleting(h *host) { f.until(h, func() bool { return h.DeletionTimestamp != nil }) }

func TestAReleaseKeepsAccessUntilMetal3IsDone(t *testing.T) {
	f := setup(t, 1)
	f.run()
	p, h, s := f.served(1), f.host("s1"), f.server("s1")
	old := get(f, f.secretOf("s1"))
	f.bmc.SetSystem("1", running)
	f.patch(h, hold)
	f.scale(p, 0)
	f.deleting(h)
	f.await(s, "Releasing")
	testkit.Equal(t, http.StatusOK, f.status(get(f, f.secretOf("s1")), "1"))
	testkit.Equal(t, running, f.bmc.System("1"))

	f.patch(h, unfinalize)
	f.await(s, "Free")
	testkit.Equal(t, redfishtest.System{}, f.bmc.System("1"))
	testkit.Equal(t, false, f.exists(f.secretOf("s1")))
	f.until(s, func() bool { return len(s.Finalizers)+len(s.Annotations) == 0 })

	f.scale(p, 1)
	f.await(p, "Leased")
	testkit.Equal(t, []int{401, 200}, []int{f.status(old, "1"), f.status(get(f, f.secretOf("s1")), "1")})
}

func TestOnlyIdleHostsAreReleased(t *testing.T) {
	f := setup(t, 4)
	f.run()
	p := f.served(4)
	f.patch(f.host("s2"), consume)
	f.patch(f.host("s3"), `{"status":{"operationalStatus":"OK","errorMessage":"","errorCount":0,"poweredOn":true,"provisioning":{"ID":"","state":"deprovisioning"}}}`)
	f.patch(f.host("s4"), `{"metadata":{"labels":{"infrastructure.cluster.x-k8s.io/node-reuse":"md"}}}`)
	f.scale(p, 1)
	f.await(p, "HostsInUse", "s4 has the label", "s3 is in state deprovisioning", "s2 has a consumerRef")
	testkit.Equal(t, []string{"s2", "s3", "s4"}, p.Status.Hosts)
	f.patch(f.host("s3"), `{"status":{"provisioning":{"state":"available"}}}`)
	f.await(p, "HostsInUse", "has 2")
	f.gone(f.host("s1"), f.host("s3"))
}

func TestAHostThatIsTakenJustBeforeItsDeletionStays(t *testing.T) {
	f := setup(t, 1)
	f.run()
	p, secret := f.served(1), get(f, f.secretOf("s1"))
	f.before(http.MethodDelete, "baremetalhosts/s1", func() { f.patch(f.host("s1"), consume) })
	f.scale(p, 0)
	f.await(p, "HostsInUse")
	testkit.Equal(t, v1alpha1.Leased, get(f, f.server("s1")).Status.Phase)
	testkit.Equal(t, nil, get(f, f.host("s1")).DeletionTimestamp)
	testkit.Equal(t, http.StatusOK, f.status(secret, "1"))
}

func TestADyingNamespaceKeepsItsAccessUntilTheHostIsGone(t *testing.T) {
	f := setup(t, 1)
	f.run()
	p, h, s := f.served(1), f.host("s1"), f.server("s1")
	secret := get(f, f.secretOf("s1"))
	f.patch(h, consume)
	f.patch(h, hold)
	// What the namespace controller does, in the worst order.
	f.delete(&corev1.Namespace{ObjectMeta: named("", f.tenant)})
	controllertest.Eventually(t, func() error {
		if plane.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: named(f.tenant, "probe")}, client.DryRunAll) == nil {
			return errors.New("the namespace still takes Secrets")
		}
		return nil
	})
	testkit.Must(t, plane.Client.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(f.tenant)))
	f.await(s, "NotDelivered", "being terminated")
	f.delete(p)
	f.delete(h)
	f.await(s, "Releasing")
	testkit.Equal(t, http.StatusOK, f.status(secret, "1"))

	f.patch(h, unfinalize)
	f.await(s, "Quarantined", "someone else deleted", "kubectl annotate")
	testkit.Equal(t, http.StatusUnauthorized, f.status(secret, "1"))
	f.gone(p)
}

func TestAHostThatHangsIsCutOffAtTheDeadline(t *testing.T) {
	f := setup(t, 1)
	f.opts.ReleaseDeadline = time.Second
	f.run()
	p, h, s := f.served(1), f.host("s1"), f.server("s1")
	secret := get(f, f.secretOf("s1"))
	f.bmc.SetSystem("1", running)
	f.patch(h, hold)
	f.delete(p)
	f.await(s, "Quarantined", "in time")
	testkit.Equal(t, http.StatusUnauthorized, f.status(secret, "1"))
	testkit.Equal(t, redfishtest.System{}, f.bmc.System("1"))
	testkit.Equal(t, []string{metal3.BareMetalHostFinalizer}, get(f, h).Finalizers)

	f.clear(s)
	f.await(s, "OldHostExists")
	f.patch(h, unfinalize)
	f.await(s, "Free")
	f.until(s, func() bool { return len(s.Annotations) == 0 })
}

func TestAReleaseWaitsForTheBMC(t *testing.T) {
	f := setup(t, 2)
	f.patch(f.acme(), `{"spec":{"maxHosts":1}}`)
	f.run()
	p, s := f.served(1), f.server("s1")
	secret := get(f, f.secretOf("s1"))
	f.bmc.SetSystem("1", redfishtest.System{On: true, StaysOn: true})
	f.bmc.SetFault(simtest.Drop)
	f.scale(p, 0)
	f.await(s, "BMCError")
	testkit.Equal(t, v1alpha1.Releasing, s.Status.Phase)
	testkit.Equal(t, "", s.Status.Lease.PasswordHash)
	testkit.Equal(t, http.StatusUnauthorized, f.status(secret, "1"))
	f.scale(p, 1)
	f.await(p, "QuotaExceeded")

	f.bmc.SetFault(nil)
	f.annotate(s, "try", "again")
	f.await(s, "Releasing", "powering off")
	f.bmc.SetSystem("1", redfishtest.System{})
	f.await(p, "Leased")
}

func TestAServerThatMayBeDirtyWaitsForTheAdministrator(t *testing.T) {
	f := setup(t, 2)
	manual, uncleaned := f.server("s1"), f.server("s2")
	f.patch(manual, `{"spec":{"reclaim":"Manual"}}`)
	f.run()
	p := f.served(2)
	f.patch(f.host("s2"), `{"spec":{"automatedCleaningMode":"disabled"}}`)
	f.scale(p, 0)
	f.await(manual, "Quarantined", "Manual")
	f.await(uncleaned, "Quarantined", "disabled cleaning")

	// Neither a stale annotation nor a lost one ends it.
	f.patch(manual, `{"metadata":{"annotations":{"baremetal.netclaim.io/lease":null,"baremetal.netclaim.io/clear-quarantine":"earlier"}}}`)
	f.until(manual, func() bool { return manual.Annotations[baremetal.LeaseAnnotation] != "" })
	f.scale(p, 2)
	f.clear(uncleaned)
	f.await(p, "NoMatchingHost", "has 1")
	testkit.Equal(t, []string{"s2"}, p.Status.Hosts)
}

func TestFinalizersHoldAServerAndAUserWithALease(t *testing.T) {
	f := setup(t, 3)
	f.run()
	p, s, user := f.served(2), f.server("s1"), f.acme()
	f.delete(s)
	f.delete(user)
	f.await(s, "StillLeased")
	f.await(user, "HasLeases")
	testkit.Equal(t, http.StatusOK, f.status(get(f, f.secretOf("s1")), "1"))
	f.scale(p, 3)
	f.await(p, "UnknownUser")

	forced := f.server("s2")
	f.delete(forced)
	f.patch(forced, unfinalize)
	f.awaitStatus(get(f, f.secretOf("s2")), "2", http.StatusUnauthorized)
	f.scale(p, 0)
	f.gone(s, user, f.host("s1"), f.secretOf("s1"))
}
