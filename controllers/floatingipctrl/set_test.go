package floatingipctrl_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/openstacklab"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func TestASetsLifeOnTheSimulator(t *testing.T) { setsLife(setup(t)) }

func TestASetsLifeOnRealKeystoneAndNeutron(t *testing.T) {
	t.Parallel()
	setsLife(newFixture(t, openstacklab.Require(t)))
}

func setsLife(f *fixture) {
	t := f.t
	backend := f.backend(nil)
	foreign, err := backend.Create(t.Context(), floatingip.Address{NetworkID: f.public.ID, Description: "not ours"}, "")
	testkit.Must(t, err)
	f.join("a", "b")
	process := f.run()
	set := f.set("edge", "")
	set.Spec.Subnet = f.public.SubnetIDs[1]
	f.create(set)
	f.serves(set, "a", "b")
	f.holds("", "a", "b")
	fips, associates := f.children()
	for i, fip := range fips {
		a := f.addressOf(fip.Spec.Node[len(f.ns)+1:])
		testkit.Equal(t, []string{a.ID, a.IP.String(), a.At.PortID, a.IP.String()},
			[]string{fip.Status.ID, fip.Status.FloatingIP, fip.Status.PortID, associates[i].Status.Address})
		if !netip.MustParsePrefix("198.51.100.0/24").Contains(a.IP) || !metav1.IsControlledBy(&fip, set) || !metav1.IsControlledBy(&associates[i], set) {
			t.Errorf("%s is from another subnet, or its resources are not the Set's", a.IP)
		}
	}

	t.Log("Nodes come and go.")
	f.join("c")
	f.label("a", false)
	f.serves(set, "b", "c")
	f.holds("", "b", "c")

	t.Log("With Retain, the next node gets the departed one's address.")
	f.patch(set, `{"spec":{"reclaimPolicy":"Retain"}}`)
	f.ready(set)
	kept := f.addressOf("b")
	f.delete(f.node("b"))
	f.serves(set, "c")
	f.holds("", "", "c")
	testkit.Equal(t, []int32{1, 1, 1}, []int32{set.Status.Matching, set.Status.Attached, set.Status.Spare})
	f.label("a", true)
	f.serves(set, "a", "c")
	testkit.Equal(t, kept.ID, f.addressOf("a").ID)

	t.Log("A restart repairs what happened meanwhile.")
	process.Stop()
	f.DeletePort(f.ports["a"].ID)
	f.server("a")
	before := f.placement()
	before[kept.ID] = "a"
	f.run()
	f.eventually(func() error { return f.holding("", "a", "c") })
	testkit.Equal(t, before, f.placement())

	t.Log("Deleting the Set leaves none of ours.")
	f.patch(set, `{"spec":{"reclaimPolicy":"Delete"}}`)
	f.remove(set)
	if left := f.addresses(); !slices.Equal(left, []floatingip.Address{foreign}) {
		t.Errorf("Neutron has %+v, want %+v", left, foreign)
	}
	fips, _ = f.children()
	testkit.Equal(t, nil, fips)
}

func TestASetCostsOneWriteForANodeAndNothingAtRest(t *testing.T) {
	f := setup(t)
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint("n", i))
	}
	f.join(names...)
	process, set := f.run(), f.set("edge", "")
	f.costs(100, func() { f.create(set); f.serves(set, names...) })
	if f.holds(names...); f.sim.Requests() > 110 {
		t.Errorf("100 nodes took %d requests", f.sim.Requests())
	}
	controllertest.Eventually(t, func() error {
		return controllertest.Exports(fmt.Sprintf(`netclaim_pool_used{kind="FloatingIPSet",name="edge",of="nodes with an address",resource_namespace=%q} 100`, set.Namespace))
	})

	process.Stop()
	before := f.sim.Requests()
	process = f.run()
	f.until("all are reconciled", func() bool { return process.Reconciled() == 201 })
	// The one write is the login.
	testkit.Equal(t, []int{3, 1, 0}, []int{f.sim.Requests() - before, process.Writes(), process.Events()})

	f.costs(100, func() { f.remove(set) })
	f.holds()
}

func TestChecksWriteNothingWhileAllIsWell(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	f.label("b", false)
	process := f.runChecking()
	f.serve(f.set("edge", ""), f.fip("web"), f.associate("web", "web", "b"))
	f.checks(3)
	writes := process.Writes()
	f.checks(5)
	testkit.Equal(t, writes, process.Writes())
	f.until("the events are in", func() bool { return len(f.events()) >= 5 })
	events := slices.DeleteFunc(f.events(), func(e string) bool { return e == "Warning FloatingIPNotFound" })
	testkit.Equal(t, []string{"Normal Allocated", "Normal Attached", "Normal Attached", "Normal Attached", "Normal NodesAdded"}, events)
}

func TestTwoSetsShareANodeOnlyOnDifferentNetworks(t *testing.T) {
	f := setup(t)
	other := f.AddExternalNetwork("other", "192.0.2.0/24")
	f.AddRouter(other, f.private)
	f.join("a")
	f.run()
	first, later, alias, elsewhere := f.set("first", ""), f.set("later", ""), f.set("with-id", ""), f.set("elsewhere", "")
	alias.Spec.Network, elsewhere.Spec.Network = f.public.ID, "other"
	f.serve(first, elsewhere)
	f.create(later, alias)
	f.notReady(later, "Conflict", "older FloatingIPSet first")
	f.notReady(alias, "Conflict", "already has the floating IP", "test/"+f.ns+"/first-")
	before := f.placement()
	f.remove(alias)
	testkit.Equal(t, before, f.placement())

	f.join("b")
	f.serves(first, "a", "b")
	f.remove(first)
	f.serves(later, "a", "b")
	f.serves(elsewhere, "a", "b")
	f.holds("a", "a", "b", "b")
}

func TestAUsersAssociateNamedAfterTheNodeIsLeftAlone(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	f.label("b", false)
	f.run()
	fip, own, set := f.fip("floatingip-abcde"), f.associate(f.nodeName("a"), "floatingip-abcde", "b"), f.set("edge", "")
	f.serve(fip, own, set)
	f.holds("a", "b")
	f.remove(set)
	f.ready(fip, own)
	f.holds("b")
}

func TestAChildThatIsDeletedOrEditedByHandIsRestored(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.run()
	set := f.set("edge", "")
	f.serve(set)
	remade := func(old client.Object) {
		f.until("it is remade", func() bool {
			fips, associates := f.children()
			return len(fips) == 1 && len(associates) == 1 && fips[0].UID != old.GetUID() && associates[0].UID != old.GetUID() &&
				fips[0].Status.PortID != "" && associates[0].Status.Address != ""
		})
		f.serves(set, "a")
		f.holds("a")
	}
	f.costs(0, func() {
		_, associates := f.children()
		f.delete(&associates[0])
		remade(&associates[0])
		_, associates = f.children()
		f.patch(&associates[0], `{"spec":{"node":"elsewhere"}}`)
		remade(&associates[0])
	})
	fips, _ := f.children()
	f.delete(&fips[0])
	remade(&fips[0])
}

func TestMissingChildrenNeitherBlockDeletionNorLeak(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	process, set := f.run(), f.set("edge", "")
	f.serve(set)
	process.Stop()
	fips, associates := f.children()
	f.patch(&fips[0], `{"metadata":{"finalizers":null}}`)
	f.remove(&fips[0], &associates[1])
	f.delete(set)
	f.run()
	f.remove(set)
	f.holds()
}

func TestAFailedChildLeavesNoOrphan(t *testing.T) {
	f := setup(t)
	f.join("a")
	refusing := f.controllerWith(floatingipctrl.Setup)
	refusing.Config = plane.User(t, []byte(`rules:
- {apiGroups: ["", openstack.repl.info, apiextensions.k8s.io], resources: ["*"], verbs: [get, list, watch, patch, update]}
- {apiGroups: ["", openstack.repl.info], resources: [events, floatingips], verbs: [create]}`)).Config()
	process, set := plane.Run(t, refusing), f.set("edge", "")
	f.create(set)
	f.notReady(set, "KubernetesError", "floatingipassociates")
	goal := process.Writes() + 4
	f.until("it has retried", func() bool { return process.Writes() >= goal })
	process.Stop()
	f.run()
	f.serves(set, "a")
	fips, _ := f.children()
	testkit.Equal(t, 1, len(fips))
	f.holds("a")
}

func TestWithoutARouterNoAddressIsAllocated(t *testing.T) {
	f := setup(t)
	routed := f.private
	f.private = f.AddNetwork("unrouted", "10.1.0.0/24")
	f.join("a", "b", "c")
	f.runChecking()
	set := f.set("edge", "")
	f.create(set)
	f.notReady(set, "NoRouter", f.nodeName("a"))
	fips, _ := f.children()
	for i := range fips {
		f.notReady(&fips[i], "NoRouter")
	}
	// Only the first in line polls.
	before := f.sim.Writes()
	if f.checks(10); f.sim.Writes() > before+2 {
		t.Errorf("waiting took %d writes", f.sim.Writes()-before)
	}
	f.holds()

	unrouted := f.private
	f.private = routed
	f.join("d")
	f.eventually(func() error { return f.holding("d") })
	f.AddRouter(f.public, unrouted)
	f.serves(set, "a", "b", "c", "d")
	f.holds("a", "b", "c", "d")
}

func TestANodeThatWaitsForQuotaIsServedWhenAnotherLeaves(t *testing.T) {
	f := setup(t)
	f.SetQuota(1)
	f.join("a")
	f.run()
	set := f.set("edge", "")
	f.serve(set)
	f.join("b")
	f.notReady(set, "QuotaExceeded", f.nodeName("b"))
	testkit.Equal(t, []int32{2, 1}, []int32{set.Status.Matching, set.Status.Attached})
	f.label("a", false)
	f.serves(set, "b")
	f.holds("b")
}

func TestABadNodeOrSetAffectsOnlyItself(t *testing.T) {
	f := setup(t)
	f.join("good")
	f.addNode("nameless", "k3s://nameless")
	f.run()
	set, invalid, misspelt := f.set("edge", ""), f.set("a-invalid", ""), f.set("a-misspelt", "")
	invalid.Spec.NodeSelector["zone"], misspelt.Spec.Network = "a,b", "pubic"
	f.create(invalid, misspelt, set)
	f.notReady(invalid, "InvalidSpec", `"zone"`, `"a,b"`)
	f.notReady(misspelt, "NetworkNotFound", `"pubic"`)
	f.notReady(set, "NoServerID", f.nodeName("nameless"), "providerID")
	f.eventually(func() error { return f.holding("good") })

	f.server("abc-123")
	status := client.RawPatch("application/merge-patch+json", []byte(`{"status":{"nodeInfo":{"systemUUID":"ABC-123"}}}`))
	testkit.Must(t, plane.Client.Status().Patch(t.Context(), f.node("nameless"), status))
	f.serves(set, "good", "nameless")
	f.remove(invalid, misspelt)
	f.holds("good", "abc-123")
}

func TestASetReplacesADeletedAddressAndSaysSo(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.runChecking()
	f.serve(f.set("edge", v1beta1.Retain))
	f.sim.DeleteAddress(f.addressOf("a").ID)
	f.emits("Warning AddressLost")
	f.eventually(func() error { return f.holding("a") })
}

func TestASetThatMatchesNoNodeSaysWhatItLooksFor(t *testing.T) {
	f := setup(t)
	f.run()
	set := f.set("edge", "")
	f.serve(set)
	testkit.Must(t, f.isReady(set, metav1.ConditionTrue, "NoNodes", "node-role.kubernetes.io/"+f.ns))
}

func TestARetainingSetGetsItsAddressesBackWhenItIsMadeAgain(t *testing.T) {
	f := setup(t)
	f.join("a", "b", "c")
	f.run()
	set := f.set("edge", v1beta1.Retain)
	f.serve(set)
	f.costs(3, func() { f.remove(set) })
	f.holds("", "", "")

	f.delete(f.node("a"))
	f.delete(f.node("b"))
	f.join("d")
	set = f.set("edge", v1beta1.Retain)
	f.create(set)
	f.serves(set, "c", "d")
	f.holds("", "c", "d")
	testkit.Equal(t, 1, set.Status.Spare)
}

func TestRetainLetsADeletionFinishThatTheCloudForbids(t *testing.T) {
	f := setup(t)
	f.join("a")
	f.run()
	set := f.set("edge", "")
	f.serve(set)
	f.sim.SetFault(simtest.On(http.MethodDelete, "floatingips", neutrontest.Forbid))
	f.delete(set)
	f.notReady(set, "Forbidden", "PolicyNotAuthorized", "Retain")
	f.patch(set, `{"spec":{"reclaimPolicy":"Retain"}}`)
	f.remove(set)
	f.holds("")
}

func TestTwoReplicasWithoutALeaseStillAgree(t *testing.T) {
	f := setup(t)
	f.join("a", "b", "c")
	f.runChecking()
	f.runChecking()
	set, fip := f.set("edge", v1beta1.Retain), f.fip("web")
	f.serve(set, fip)
	f.eventually(func() error { return f.holding("", "a", "b", "c") })
	f.patch(set, `{"spec":{"reclaimPolicy":"Delete"}}`)
	f.remove(set, fip)
	f.eventually(func() error { return f.holding() })
}

func TestAddRunsTheSetControllerWithoutCredentials(t *testing.T) {
	f := setup(t)
	f.join("a")
	plane.Run(t, controllertest.Controller{Config: f.user(), Namespaces: []string{f.ns},
		Setup: func(mgr manager.Manager, _ func(http.RoundTripper) http.RoundTripper) error {
			return floatingipctrl.Add(mgr)
		}})
	plane.Run(t, f.controllerWith(func(mgr manager.Manager, backend floatingip.Backend, opts floatingipctrl.Options) error {
		r, err := floatingipctrl.New(mgr, backend, opts)
		if err != nil {
			return err
		}
		return errors.Join(r.FloatingIP.SetupWithManager(mgr), r.Associate.SetupWithManager(mgr))
	}))
	set := f.set("edge", "")
	f.serve(set)
	f.holds("a")
	f.remove(set)
	f.holds()
}

func TestAttachFIPToNodeServesOneNodeOnce(t *testing.T) {
	f := setup(t)
	f.join("a", "b")
	set := f.set("edge", "")
	f.create(set)
	var r *floatingipctrl.Reconcilers
	plane.Run(t, f.controllerWith(func(mgr manager.Manager, backend floatingip.Backend, opts floatingipctrl.Options) (err error) {
		if r, err = floatingipctrl.New(mgr, backend, opts); err != nil {
			return err
		}
		return r.FloatingIP.SetupWithManager(mgr)
	}))
	f.eventually(func() error { return r.Set.AttachFIPToNode(t.Context(), set, *f.node("b")) })
	f.eventually(func() error { return f.holding("b") })
	testkit.Must(t, r.Set.AttachFIPToNode(t.Context(), set, *f.node("b")))
	fips, associates := f.children()
	testkit.Equal(t, []int{1, 1}, []int{len(fips), len(associates)})
	testkit.Fails(t, r.Set.AttachFIPToNode(t.Context(), set, corev1.Node{}), nil, "does not match")

	r.Set.NormalEvent(set, "Noted", "%d", 1)
	r.Set.WarningEvent(set, "Doubted", "%d", 2)
	f.emits("Normal Noted")
	f.emits("Warning Doubted")
}
