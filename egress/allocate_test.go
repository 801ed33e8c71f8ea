package egress_test

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestNamespacesGetTheLowestFreeAddresses(t *testing.T) {
	tell(t, []story{
		{name: "one from each CIDR", acts: acts(joins("x", "y")), namespaces: "x=A1,B1 y=A2,B2", nodes: "a1=A1 a2=A2 b1=B1,B2"},
		{name: "reserved and node addresses are skipped", namespaces: "x=A3,B1",
			acts: acts(pool("p", "A=a A1", "B=b"), func(w *world) { w.node("z1", "A2") }, joins("x"))},
		{name: "an address that is reserved later stays", acts: acts(joins("x"), pool("p", "A=a A1", "B=b")), namespaces: "x=A1,B1"},
		{name: "freed addresses are used again", acts: acts(joins("x", "y"), deleted("x"), joins("z")), namespaces: "y=A2,B2 z=A1,B1"},
		{name: "removing the addresses asks anew", acts: acts(joins("x", "y"), deleted("x"), unpin("y")), namespaces: "y=A1,B1", nodes: "a1=A1 b1=B1"},
		{name: "asking anew counts its own as free", acts: acts(joins("x", "y"), unpin("x")), namespaces: "x=A1,B1 y=A2,B2"},
		{name: "addresses published by hand are skipped", namespaces: "hand=/A1 x=A2,B1",
			acts: acts(func(w *world) { w.annotate("hand", "team", "x"); w.publish("hand", "A1") }, joins("x"))},
		{name: "two pools with the same CIDRs share them", namespaces: "x=A1,B1 y=A2,B2",
			acts: acts(pool("q", "A=a", "B=b"), joins("x"), func(w *world) { w.join("y", "q") })},
		{name: "a pool's name is read as people type it", acts: acts(func(w *world) { w.join("x", " P\r\n") }), namespaces: "x=A1,B1"},
		{name: "host bits of a CIDR are ignored", acts: acts(pool("p", "A5/29=a", "B=b"), joins("x")), namespaces: "x=A1,B1"},
		{name: "one CIDR twice gives two addresses", acts: acts(pool("p", "A0/24=a", "A1/24=a"), joins("x", "y")), namespaces: "x=A1,A2 y=A3,A4"},
		{name: "an unknown pool is reported", acts: acts(func(w *world) { w.join("x", "nope") }), namespaces: "x=!PoolNotFound"},
		{name: "a pool may come later", acts: acts(func(w *world) { w.join("x", "q") }, pool("q", "C=a", "D=b")), namespaces: "x=C1,D1"},
		{name: "a namespace that is being deleted gets nothing new", namespaces: "x=", acts: acts(together(joins("x"), func(w *world) {
			edit(w, "x", func(ns *corev1.Namespace) { ns.DeletionTimestamp = new(metav1.Now()) })
		}))},
	}, sdn, ovn)
}

func TestAFullPoolMakesNamespacesWait(t *testing.T) {
	small := pool("p", "B=b", "A0/30=a")
	tell(t, []story{
		{name: "holding nothing", acts: acts(small, joins("x", "y", "z"), pool("q", "B=b"), func(w *world) { w.join("zz", "q") }),
			namespaces: "x=B1,A1 y=B2,A2 z=!PoolExhausted zz=B3"},
		{name: "until one is freed, oldest first", acts: acts(pool("p", "A0/30=a"), joins("x", "y", "z", "c"), deleted("x")),
			namespaces: "c=!PoolExhausted y=A2 z=A1"},
		{name: "until the pool grows", acts: acts(small, joins("x", "y", "z"), pool("p", "B=b", "A=a")), namespaces: "x=B1,A1 y=B2,A2 z=B3,A3"},
		{name: "keeping what they have", acts: acts(joins("x", "y"), pool("p", "A=a", "B=b", "C7/32=a")), namespaces: "x=A1,B1,C7 y=A2,B2!PoolExhausted"},
		{name: "a /31 has two", acts: acts(pool("p", "A0/31=a", "B=b"), joins("x", "y", "z")), namespaces: "x=A0,B1 y=A1,B2 z=!PoolExhausted"},
		{name: "overlapping CIDRs with one address left", acts: acts(pool("p", "A0/30=a A2", "A1/30=a A2"), joins("x", "y"), deleted("y")),
			namespaces: "x=!PoolExhausted"},
	}, sdn, ovn)
}

func TestPins(t *testing.T) {
	tell(t, []story{
		{name: "too few are completed", acts: acts(pins("x", "A9")), namespaces: "x=A9,B1"},
		{name: "order does not matter", acts: acts(pins("x", "B9,A9")), namespaces: "x=B9,A9", nodes: "a1=A9 b1=B9"},
		{name: "blanks and repeats do not matter", acts: acts(pins("x", " A9, B9,A9,\r\n")), namespaces: "x= A9, B9,A9,\r\n/A9,B9"},
		{name: "empty is none", acts: acts(pins("x", "")), namespaces: "x=A1,B1"},
		{name: "a reserved address may be pinned", acts: acts(pool("p", "A=a A9", "B=b"), pins("x", "A9,B9")), namespaces: "x=A9,B9"},
		{name: "may be set before opting in", acts: acts(func(w *world) { w.pin("x", "A1,B1") }, joins("y"), joins("x")), namespaces: "x=A1,B1 y=A2,B2"},
		{name: "an edit is applied", acts: acts(joins("x"), pins("x", "A1,B7")), namespaces: "x=A1,B7", nodes: "a1=A1 b1=B7"},
		{name: "leaving one out keeps it", acts: acts(joins("w", "x"), deleted("w"), pins("x", "A7")), namespaces: "x=A7,B2"},
		{name: "outside the pool stops only that namespace", acts: acts(pins("x", "10.9.0.1,B9"), joins("y")), namespaces: "x=10.9.0.1,B9/!InvalidPin y=A1,B1"},
		{name: "no address is reported", acts: acts(pins("x", "A9;B9")), namespaces: "x=A9;B9/!InvalidPin"},
		{name: "a bad edit withdraws nothing", acts: acts(joins("x"), pins("x", "10.9.0.1,B1"), joins("y")), namespaces: "x=10.9.0.1,B1/A1,B1!InvalidPin y=A2,B2"},
		{name: "extras are never published", acts: acts(pins("x", "A9,B9,A1,192.0.2.7"), joins("y")), namespaces: "x=A9,B9,A1,192.0.2.7/A9,B9!InvalidPin y=A2,B1"},
		{name: "nor by putting them first", acts: acts(joins("x"), pins("x", "A5,B1,A1")), namespaces: "x=A5,B1,A1/B1,A1!InvalidPin"},
		{name: "another namespace's are refused", acts: acts(func(w *world) { w.annotate("old", "team", "x") }, joins("x"), pins("old", "A1,B1")),
			namespaces: "old=A1,B1/!PinRefused x=A1,B1"},
		{name: "and granted when it lets go", acts: acts(joins("x"), pins("y", "A1,B1"), deleted("x")), namespaces: "y=A1,B1"},
		{name: "also if the holder's publication is lost", namespaces: "x=A1,B1 y=A1,B1/!PinRefused", acts: acts(joins("x"), pins("y", "A1,B1"), func(w *world) {
			w.annotate("x", "team", "x")
			w.publish("x", "")
		})},
		{name: "a restored publication does not take them back", live: true, namespaces: "x=A1,B1/!PinRefused y=A1,B1", acts: acts(joins("x"), func(w *world) {
			backup := cmp.Or(w.objects[key{"NetNamespace", "x"}], w.objects[key{"EgressIP", "egressip-x"}])
			for _, act := range acts(deleted("x"), joins("y"), pins("x", "A1,B1")) {
				act(w)
				w.settle()
			}
			w.put(backup.DeepCopyObject().(egress.Object))
		})},
		{name: "of two at once the first wins", acts: acts(together(pins("y", "A9,B9"), pins("x", "A9,B8"))), namespaces: "x=A9,B8/!PinRefused y=A9,B9"},
		{name: "a node's address is refused", acts: acts(pins("x", "A201,B9")), namespaces: "x=A201,B9/!PinRefused"},
		{name: "the network address is refused", acts: acts(pins("x", "A0,B9")), namespaces: "x=A0,B9/!PinRefused"},
		{name: "the broadcast address is refused", acts: acts(pins("x", "A9,B255")), namespaces: "x=A9,B255/!PinRefused"},
	}, sdn, ovn)
}

func TestChangingAPool(t *testing.T) {
	invalid := pool("p", "A=a 10.9.9.9", "B=b")
	deletion := func(w *world) { w.deletePool("p") }
	tell(t, []story{
		{name: "a new CIDR adds an address", acts: acts(joins("x", "y"), pool("p", "A=a", "B=b", "C=c"), func(w *world) { w.node("c1", "C201") }),
			namespaces: "x=A1,B1,C1 y=A2,B2,C2", nodes: "a1=A1 a2=A2 b1=B1,B2 c1=C1,C2"},
		{name: "reordering changes nothing", acts: acts(joins("x"), pool("p", "B=b", "A=a")), namespaces: "x=A1,B1", nodes: "a1=A1 b1=B1"},
		{name: "removing the first CIDR", acts: acts(joins("x"), pool("p", "B=b")), namespaces: "x=B1", nodes: "b1=B0/24,B1"},
		{name: "removing the last CIDR", acts: acts(joins("x"), pool("p", "A=a")), namespaces: "x=A1", nodes: "a1=A0/24,A1 a2=A0/24"},
		{name: "removing all", acts: acts(joins("x"), pool("p")), namespaces: "x=", nodes: "none"},
		{name: "without CIDRs at first", acts: acts(pool("p"), joins("x"), pool("p", "A=a", "B=b")), namespaces: "x=A1,B1"},
		{name: "an invalid pool changes nothing", acts: acts(joins("x"), invalid, joins("y")), namespaces: "x=A1,B1!PoolInvalid y=!PoolInvalid", nodes: "a1=A1 b1=B1"},
		{name: "and carries on when corrected", acts: acts(joins("x"), invalid, joins("y"), pool("p", "A=a", "B=b")), namespaces: "x=A1,B1 y=A2,B2"},
		{name: "deletion takes everything back", acts: acts(joins("x"), pins("y", "A9,B9"), pins("z", "10.9.0.1"), deletion),
			namespaces: "x=!PoolNotFound y=!PoolNotFound z=!PoolNotFound", nodes: "none"},
		{name: "deletion of an invalid pool ends", acts: acts(joins("x"), invalid, deletion), namespaces: "x=!PoolNotFound", nodes: "none"},
		{name: "a pool that vanishes takes nothing", acts: acts(joins("x"), func(w *world) { w.remove("EgressIPAM", "p") }),
			namespaces: "x=A1,B1!PoolNotFound", nodes: "a1=A1 b1=B1"},
	}, sdn, ovn)
}

func TestLeavingAPool(t *testing.T) {
	tell(t, []story{
		{name: "opting out clears everything", acts: acts(joins("x"), optOut("x")), namespaces: "x=", nodes: "none"},
		{name: "and frees the addresses only then", acts: acts(joins("x"), together(optOut("x"), joins("y"))), namespaces: "x= y=A2,B2", nodes: "a2=A2 b1=B2", live: true},
		{name: "so does removing both annotations", acts: acts(joins("x"), together(optOut("x"), unpin("x"))), namespaces: "x=", nodes: "none"},
		{name: "a refused pin goes too", acts: acts(pins("x", "A0,B0"), optOut("x")), namespaces: "x=", live: true},
		{name: "deleting the namespace clears everything", acts: acts(joins("x"), deleted("x"), joins("y")), namespaces: "y=A1,B1", nodes: "a1=A1 b1=B1"},
		{name: "also what was first published by hand", namespaces: "x=", nodes: "none", acts: acts(
			func(w *world) {
				w.join("x", "p", "A9,B9")
				w.publish("x", "A9,B9")
				w.carry("a2", "A9")
				w.carry("b1", "B9")
			}, optOut("x"))},
		{name: "for another pool", acts: acts(pool("q", "C=a", "D=b"), joins("x"), func(w *world) { w.join("x", "q") }, joins("y")), namespaces: "x=C1,D1 y=A1,B1"},
		{name: "for a mistyped pool withdraws nothing", acts: acts(joins("x"), func(w *world) { w.join("x", "pp") }), namespaces: "x=A1,B1!PoolNotFound", nodes: "a1=A1 b1=B1"},
		{name: "pinning hand-published addresses before opting in keeps them", namespaces: "x=A9,B9", acts: acts(
			func(w *world) { w.annotate("x", "team", "x"); w.publish("x", "A9,B9") }, func(w *world) { w.pin("x", "A9,B9") }, joins("x"))},
	}, sdn, ovn)
}

func TestTakingOverFromThePeer(t *testing.T) {
	x := servedByPeer("x", "A5,B5", "a2", "b1")
	tell(t, []story{
		{name: "nothing changes hands", before: x, acts: acts(joins("y")), namespaces: "x=A5,B5 y=A1,B1", nodes: "a1=A1 a2=A5 b1=B1,B5"},
		{name: "a shared address is reported and kept", before: together(x, servedByPeer("y", "A5,B6")), namespaces: "x=A5,B5!AddressConflict y=A5,B6!AddressConflict"},
		{name: "until one asks anew", before: together(x, servedByPeer("y", "A5,B6")), acts: acts(unpin("y")), namespaces: "x=A5,B5 y=A1,B1"},
		{name: "or leaves", before: together(x, servedByPeer("y", "A5,B6")), acts: acts(optOut("y")), namespaces: "x=A5,B5 y=", nodes: "a2=A5 b1=B5"},
		{name: "a published broadcast address is reported and kept", before: servedByPeer("x", "A255,B5"), namespaces: "x=A255,B5!AddressConflict"},
		{name: "a published extra is reported and kept", before: servedByPeer("x", "A5,B5,A6"), namespaces: "x=A5,B5,A6!InvalidPin"},
		{name: "what a removed CIDR left is dropped", before: servedByPeer("x", "A5,B5,C5", "a1", "b1", "a2"), namespaces: "x=A5,B5", nodes: "a1=A5 b1=B5", live: true},
		{name: "removing a CIDR later", before: x, acts: acts(pool("p", "B=b")), namespaces: "x=B5", nodes: "b1=B0/24,B5"},
		{name: "an opt-out that it missed", before: together(x, optOut("x")), namespaces: "x=", nodes: "none", live: true},
		{name: "opting out later", before: x, acts: acts(optOut("x")), namespaces: "x=", nodes: "none"},
		{name: "addresses published by hand may be pinned before opting in", before: x, acts: acts(byHand("h", "A9,B9"), func(w *world) {
			testkit.Equal(w.t, nil, w.writes)
		}, func(w *world) { w.annotate("h", egress.NamespaceAnnotation, "p") }), namespaces: "h=A9,B9 x=A5,B5"},
		{name: "also those that it once published", before: x, acts: acts(optOut("x"), byHand("h", "A5,B5")), namespaces: "h=A5,B5 x="},
		{name: "and they go with the next opt-out", before: x, acts: acts(byHand("h", "A9,B9"), pins("h", "A9,B9"), optOut("h")), namespaces: "h= x=A5,B5"},
		{name: "deleting a namespace later", before: x, acts: acts(deleted("x")), nodes: "none"},
		{name: "deleting the pool later", before: x, acts: acts(func(w *world) { w.deletePool("p") }), namespaces: "x=!PoolNotFound", nodes: "none"},
		{name: "an address that it left on a node goes", before: together(x, carries("a1", "A1")), acts: acts(joins("y")), namespaces: "x=A5,B5 y=A1,B1", nodes: "a1=A1 a2=A5 b1=B1,B5"},
		{name: "one set by hand later stays", before: x, acts: acts(carries("a1", "A1")), namespaces: "x=A5,B5", nodes: "a1=A1 a2=A5 b1=B5", live: true},
		{name: "a reserved address that it published", before: together(pool("p", "A=a A5", "B=b"), x), acts: acts(optOut("x")), namespaces: "x=", nodes: "none"},
		{name: "an allocation that it did not finish", before: pins("x", "A5,B5"), namespaces: "x=A5,B5", nodes: "a1=A5 b1=B5"},
	}, sdn, ovn)
}

func TestOnlyWhatDiffersIsWritten(t *testing.T) {
	w := usualWorld(t, sdn)
	servedByPeer("x", "A5,B5", "a1", "b1")(w)
	w.restart()
	w.settle()
	equalWrites(t, w)
	w.join("y", "p")
	w.settle()
	equalWrites(t, w, `Namespace y: egressips "" -> "A1,B1"`, "NetNamespace y: egressIPs [] -> [A1 B1]", "HostSubnet a2: add A1", "HostSubnet b1: add B1")

	for _, name := range []string{"c", "d", "e", "f"} {
		w.join(name, "p")
	}
	w.node("a3", "A203")
	w.settle()
	w.writes = nil
	w.ready("a1", corev1.ConditionUnknown)
	w.settle()
	equalWrites(t, w, "HostSubnet a1: remove A5,A3", "HostSubnet a2: add A3", "HostSubnet a3: add A5")
	if _, ok := w.planner.Problem("x"); ok || w.planner.Next(egress.Task{Kind: egress.NodeTask, Name: "a1"}) != nil {
		t.Error("something is left to do")
	}
}
