package floatingipctrl_test

import (
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

// attached returns a FloatingIP on node a, and its Associate.
func (f *fixture) attached() (*v1beta1.FloatingIP, *v1beta1.FloatingIPAssociate) {
	fip, associate := f.fip("web"), f.associate("first", "web", "a")
	f.serve(fip, associate)
	f.ready(fip)
	f.holds("a")
	return fip, associate
}

func TestAnAssociateAttachesMovesAndDetaches(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	f.run()
	fip, associate := f.attached()
	id := fip.Status.ID
	testkit.Equal(t, []string{f.ports["a"].ID, fip.Status.FloatingIP, ""}, []string{fip.Status.PortID, associate.Status.Address, associate.Status.FloatingIP})

	f.costs(1, func() { f.patch(associate, `{"spec":{"node":" %s "}}`, f.nodeName("B")); f.ready(associate) })
	testkit.Equal(t, map[string]string{id: "b"}, f.placement())
	f.emits("Normal Moved")

	t.Log("The server is replaced under the node's name.")
	f.costs(1, func() {
		f.remove(f.node("b"))
		f.notReady(associate, "NodeNotFound")
		f.holds("b")
		f.addNode("b", f.server("b2"))
		f.ready(associate)
	})
	testkit.Equal(t, map[string]string{id: "b2"}, f.placement())

	f.costs(1, func() { f.remove(associate) })
	f.ready(fip)
	testkit.Equal(t, []string{id, "", ""}, []string{fip.Status.ID, fip.Status.PortID, fip.Status.Node})
	f.holds("")
	f.remove(fip)
	f.holds()
	f.emits("Normal Released")
}

func TestAnAssociateThatNamesAnotherFloatingIPSwapsThem(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.run()
	old, associate := f.attached()
	next := f.fip("next")
	f.serve(next)
	f.patch(associate, `{"spec":{"floatingIP":"next"}}`)
	f.ready(associate)
	testkit.Equal(t, map[string]string{old.Status.ID: "", next.Status.ID: "a"}, f.placement())
}

func TestASecondAssociateWaitsItsTurn(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	f.runChecking()
	_, first := f.attached()
	second := f.associate("a-second", "web", "b")
	f.costs(0, func() {
		f.create(second)
		f.notReady(second, "Conflict", "held by the FloatingIPAssociate first")
		f.remove(second)
		f.checks(3)
	})
	f.holds("a")

	second = f.associate("a-second", "web", "b")
	f.create(second)
	f.notReady(second, "Conflict")
	f.costs(1, func() { f.remove(first); f.ready(second) })
	f.holds("b")
}

func TestAnAssociateCannotTakeASetsAddress(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.run()
	f.serve(f.set("edge", ""))
	fips, _ := f.children()
	thief := f.associate("thief", fips[0].Name, "b")
	f.create(thief)
	f.notReady(thief, "Conflict", "belongs to a Set")
	f.remove(thief)
	f.holds("a")
}

func TestABadAssociateSaysSoOnItselfAlone(t *testing.T) {
	f := setup(t)
	f.addNode("portless", "openstack:///portless")
	f.AddPort(f.AddNetwork("unrouted", "10.1.0.0/24"), "unrouted")
	f.addNode("unrouted", "openstack:///unrouted")
	f.join("taken")
	foreign := f.sim.AddAddress(f.public, f.ports["taken"].ID, "")
	f.run()
	fip, associate := f.fip("web"), f.associate("web", "web", "portless")
	f.create(associate)
	f.notReady(associate, "FloatingIPNotFound", `"web"`)
	f.create(fip)
	for node, want := range map[string][]string{
		"portless": {"PortNotFound", "server portless"}, "unrouted": {"NoRouter"}, "missing": {"NodeNotFound"}, "taken": {"Conflict", foreign.IP.String()},
	} {
		f.patch(associate, `{"spec":{"node":%q}}`, f.nodeName(node))
		f.notReady(associate, want...)
		f.ready(fip)
		testkit.Equal(t, []string{"", ""}, []string{fip.Status.PortID, associate.Status.Address})
		testkit.Equal(t, true, meta.IsStatusConditionFalse(fip.Status.Conditions, v1beta1.Attached))
		f.holds("", "taken")
	}
	f.remove(associate, fip)
	testkit.Equal(t, true, slices.Equal(f.addresses(), []floatingip.Address{foreign}))
}

func TestThePortNetworkOrTheInternalIPChoosesThePort(t *testing.T) {
	f := setup(t)
	second := f.AddNetwork("second", "10.1.0.0/24")
	f.AddRouter(f.public, second)
	f.AddPort(f.private, "a", "10.0.0.5", "10.0.0.6")
	f.AddPort(second, "a", "10.1.0.5")
	f.addNode("a", "openstack:///a", "10.0.0.6")
	f.run()
	set := f.set("edge", "")
	f.serve(set)
	first := f.addressOf("a")
	f.patch(set, `{"spec":{"portNetwork":"second"}}`)
	f.ready(set)
	moved := f.addressOf("a")
	testkit.Equal(t, []string{"10.0.0.6", "10.1.0.5", first.ID}, []string{first.At.FixedIP.String(), moved.At.FixedIP.String(), moved.ID})
}

func TestDriftIsRepairedOrReported(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.server("stranger")
	f.runChecking()
	fip, associate := f.attached()
	id := fip.Status.ID

	f.sim.Attach(id, "")
	f.eventually(func() error { return f.holding("a") })
	f.emits("Warning Reattached")
	f.sim.Describe(id, "for the shop")
	f.until("it is marked again", func() bool { _, marked := floatingip.ParseMark(f.addressOf("a").Description); return marked })
	testkit.Contains(t, f.addressOf("a").Description, "for the shop")

	f.sim.Attach(id, f.ports["stranger"].ID)
	f.notReady(associate, "AddressInUse", f.ports["stranger"].ID)
	f.costs(0, func() { f.checks(5) })
	f.sim.Attach(id, "")
	f.ready(associate)

	f.sim.DeleteAddress(id)
	f.notReady(fip, "AddressLost", id)
	f.notReady(associate, "AddressLost")
	f.checks(3)
	f.remove(associate, fip)
	f.holds()
}

func TestAnAddressOnAForeignPortIsNotReleased(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.server("stranger")
	f.run()
	fip, associate := f.attached()
	f.sim.Attach(fip.Status.ID, f.ports["stranger"].ID)
	f.remove(associate)
	f.delete(fip)
	f.notReady(fip, "AddressInUse", "Retain")
	f.patch(fip, `{"spec":{"reclaimPolicy":"Retain"}}`)
	f.remove(fip)
	f.holds("stranger")
}

func TestAnExistingAddressIsUsedAndNeverReleased(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.run()
	existing := f.sim.AddAddress(f.public, "", "bought in 2019")
	fip := f.fip("web")
	fip.Spec.Address, fip.Spec.Node = existing.IP.String(), f.nodeName("a")
	f.serve(fip)
	testkit.Equal(t, map[string]string{existing.ID: "a"}, f.placement())
	for _, patch := range []string{`{"spec":{"address":null}}`, `{"spec":{"address":"203.0.113.77"}}`} {
		testkit.Fails(t, plane.Client.Patch(t.Context(), fip, client.RawPatch("application/merge-patch+json", []byte(patch))), nil, "immutable")
	}
	f.remove(fip)
	f.holds("")
	testkit.Equal(t, "bought in 2019", f.addresses()[0].Description)
}

func TestAnExistingAddressIsDetachedThoughItsAttachWasNeverRecorded(t *testing.T) {
	f := setup(t)
	f.join("a")
	address := f.sim.AddAddress(f.public, "", "")
	fip, associate := f.fip("web"), f.associate("web", "web", "a")
	fip.Spec.Address = address.IP.String()
	process := f.run()
	f.serve(fip, associate)
	process.Stop()
	// As a crash leaves it between the attach and the status.
	testkit.Must(t, plane.Client.Status().Patch(t.Context(), fip, client.RawPatch(types.MergePatchType, []byte(`{"status":{"PortID":null,"node":null}}`))))
	f.delete(associate)
	f.run()
	f.eventually(func() error { return f.areGone(associate) })
	f.holds("")
}

func TestAFloatingIPThatCannotBeServedSaysWhyAndCanBeDeleted(t *testing.T) {
	f := setup(t)
	f.run()
	for want, spec := range map[string]v1beta1.FloatingIPSpec{
		`NetworkNotFound: network: the project sees no external network with the name or ID "pubic"`: {Allocation: v1beta1.Allocation{Network: "pubic"}},
		"SubnetNotFound":  {Allocation: v1beta1.Allocation{Network: "public", Subnet: "nope"}},
		"AddressNotFound": {Allocation: v1beta1.Allocation{Network: "public"}, Address: "203.0.113.99"},
		"InvalidSpec":     {Allocation: v1beta1.Allocation{Network: "public"}, Address: "203.0.113"},
	} {
		fip := f.fip("web")
		fip.Spec = spec
		f.costs(0, func() { f.create(fip); f.notReady(fip, want); f.remove(fip) })
	}
}

func TestANewNetworkMendsATypoButReplacesNoAddress(t *testing.T) {
	f := setup(t)
	f.AddExternalNetwork("other", "192.0.2.0/24")
	f.run()
	fip := f.fip("web")
	fip.Spec.Network = "pubic"
	f.create(fip)
	f.notReady(fip, "NetworkNotFound")
	f.patch(fip, `{"spec":{"network":"public"}}`)
	f.ready(fip)
	f.costs(0, func() {
		f.patch(fip, `{"spec":{"network":"other"}}`)
		f.eventually(func() error { return f.isReady(fip, metav1.ConditionTrue, "stays on network "+f.public.ID) })
	})
	f.emits("Warning NetworkChanged")
}

func TestARequestThatLandsLateIsCleanedUp(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.runChecking()
	later := make(chan func(), 1)
	postponed := func(obj object) func() {
		f.sim.SetFault(simtest.Once(http.MethodPost, "floatingips", simtest.Postpone(later)))
		f.serve(obj)
		return <-later
	}
	cleanedUp := func(land func(), left ...string) {
		t.Helper()
		before := f.sim.Writes()
		land()
		f.eventually(func() error { return f.holding(left...) })
		testkit.Equal(t, before+1, f.sim.Writes())
	}
	fip := f.fip("stays")
	cleanedUp(postponed(fip), "")
	testkit.Equal(t, fip.Status.ID, f.addresses()[0].ID)
	f.remove(fip)

	for _, obj := range []object{f.fip("goes"), f.set("edge", "")} {
		land := postponed(obj)
		f.remove(obj)
		cleanedUp(land)
	}
}

func TestAnOutageAndAnExpiredTokenPass(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	process, set, fip := f.run(), f.set("edge", ""), f.fip("web")
	f.serve(set, fip)
	process.Stop()

	f.sim.SetFault(simtest.On(http.MethodGet, "floatingips", simtest.Down))
	f.costs(0, func() {
		f.delete(fip)
		f.join("c")
		f.run()
		f.notReady(set, "OpenStackUnavailable", "cannot list floatingips", "502")
		f.notReady(fip, "OpenStackUnavailable")
	})
	f.sim.ExpireTokens()
	f.sim.SetFault(nil)
	f.serves(set, "a", "b", "c")
	f.remove(fip)
	f.holds("a", "b", "c")
}
