package egress_test

import (
	"errors"
	"fmt"
	"testing"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

func equalWrites(t *testing.T, w *world, want ...string) {
	t.Helper()
	testkit.Equal(t, want, w.writes)
	w.writes = nil
}

func fails(node string) act    { return func(w *world) { w.ready(node, corev1.ConditionFalse) } }
func recovers(node string) act { return func(w *world) { w.ready(node, corev1.ConditionTrue) } }

func carries(node, addrs string, cidrs ...string) act {
	return func(w *world) { w.carry(node, addrs, cidrs...) }
}

func capacity(node string, n int) act {
	return func(w *world) {
		edit(w, node, func(node *corev1.Node) {
			metav1.SetMetaDataAnnotation(&node.ObjectMeta, "cloud.network.openshift.io/egress-ipconfig",
				fmt.Sprintf(`[{"interface":"eni-1","ifaddr":{"ipv4":"10.1.0.0/24"},"capacity":{"ipv4":%d,"ipv6":15}}]`, n))
		})
	}
}

func TestExplicitPlacement(t *testing.T) {
	const both = "x=A1,B1 y=A2,B2"
	xy := joins("x", "y")
	tell(t, []story{
		{name: "a failed node is emptied", acts: acts(xy, fails("a1")), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "nothing moves back", acts: acts(xy, fails("a1"), recovers("a1")), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "groups are independent", acts: acts(xy, fails("b1"), fails("a1")), namespaces: "x=A1,B1!NotPlaced y=A2,B2!NotPlaced", nodes: "a2=A1,A2"},
		{name: "a recovered node takes what had none", acts: acts(xy, fails("b1"), recovers("b1")), namespaces: both, nodes: "a1=A1 a2=A2 b1=B1,B2"},
		{name: "a relabelled node", acts: acts(xy, func(w *world) { w.label("a1", "zone", "b") }), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "a deselected node", acts: acts(xy, func(w *world) { w.label("a1", "excluded", "") }), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "a deleted node whose HostSubnet remains", acts: acts(xy, func(w *world) { w.remove("Node", "a1") }), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "a node without a HostSubnet is skipped", acts: acts(func(w *world) { w.remove("HostSubnet", "a1") }, xy), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "a missing NetNamespace holds up one namespace", namespaces: "x=A1,B1/ y=A2,B2", nodes: "a1=A2 b1=B2",
			acts: acts(together(xy, func(w *world) { w.remove("NetNamespace", "x") }))},
		{name: "and not the pool's deletion", namespaces: "x=!PoolNotFound y=!PoolNotFound", nodes: "none",
			acts: acts(together(xy, func(w *world) { w.remove("NetNamespace", "x") }), func(w *world) { w.deletePool("p") })},
		{name: "nor the removal of a CIDR", namespaces: "x=B1/", acts: acts(together(joins("x"), func(w *world) { w.remove("NetNamespace", "x") }), pool("p", "B=b"))},
		{name: "an address on two nodes stays on one", before: together(servedByPeer("x", "A1,B1", "a1", "b1"), carries("a2", "A1")), namespaces: "x=A1,B1", nodes: "a1=A1 b1=B1"},
		{name: "what is erased by hand comes back", namespaces: "x=A1,B1", nodes: "a1=A1 b1=B1", acts: acts(joins("x"), func(w *world) {
			edit(w, "a1", func(h *ocpnetv1.HostSubnet) { h.EgressIPs = nil })
			w.publish("x", "")
		})},
		{name: "two pools on the same nodes", acts: acts(pool("q", "C=a", "D=b"), joins("x"), func(w *world) { w.join("y", "q") }, optOut("x")),
			namespaces: "x= y=C1,D1", nodes: "a2=C1 b1=D1"},
		{name: "addresses set by hand stay and are skipped", namespaces: "x=!PoolNotFound", nodes: "b1=B77 z1=A1", acts: acts(
			func(w *world) { w.node("z1", "D201"); w.carry("z1", "A1") }, joins("x"), carries("b1", "B77"), func(w *world) { w.deletePool("p") })},
		{name: "a node that someone left to the plugin is avoided", acts: acts(carries("a1", "", "D0/24"), xy), namespaces: both, nodes: "a1=D0/24 a2=A1,A2 b1=B1,B2"},
		{name: "two CIDRs for one group go to different nodes", acts: acts(pool("p", "A=a", "B=a"), xy), namespaces: both, nodes: "a1=A1,B2 a2=A2,B1"},
		{name: "also when a node fails", acts: acts(pool("p", "A=a", "B=a"), joins("x"), fails("a2")), namespaces: "x=A1,B1!NotPlaced", nodes: "a1=A1"},
		{name: "a lone node carries both", acts: acts(pool("p", "A=b", "B=b"), joins("x")), namespaces: "x=A1,B1!NotPlaced", nodes: "b1=A1,B1"},
		{name: "until there is a second", acts: acts(pool("p", "A=b", "B=b"), joins("x"), func(w *world) { w.node("b2", "B202") }), namespaces: "x=A1,B1", nodes: "b1=A1 b2=B1"},
		{name: "capacity is respected and the allocation kept", acts: acts(capacity("b1", 1), xy), namespaces: "x=A1,B1 y=A2,B2!NotPlaced", nodes: "a1=A1 a2=A2 b1=B1"},
		{name: "room that frees up is used", acts: acts(capacity("b1", 1), xy, deleted("x")), namespaces: "y=A2,B2", nodes: "a2=A2 b1=B2"},
		{name: "addresses set by hand take room", acts: acts(together(capacity("b1", 1), carries("b1", "D1")), joins("x")), namespaces: "x=A1,B1!NotPlaced", nodes: "a1=A1 b1=D1"},
		{name: "a CIDR set by hand on another node stays", acts: acts(func(w *world) { w.node("z1", "D1"); w.carry("z1", "", "A0/24") }, joins("x")),
			namespaces: "x=A1,B1", nodes: "a1=A1 b1=B1 z1=A0/24"},
		{name: "a node that cannot be written is passed over", acts: acts(func(w *world) { w.readOnly = []string{"a1"} }, xy), namespaces: both, nodes: "a2=A1,A2 b1=B1,B2"},
		{name: "IPv6 is refused", acts: acts(pool("p", "2001:db8::/64=a"), joins("x")), namespaces: "x=!PoolInvalid", nodes: "none"},
	}, sdn)
}

func TestOneCIDRIsLeftToOpenShiftSDN(t *testing.T) {
	one, placed := together(pool("p", "A=a"), joins("x")), carries("a1", "A1")
	tell(t, []story{
		{name: "which places the addresses", acts: acts(one, placed, fails("a1")), namespaces: "x=A1", nodes: "a1=A0/24,A1 a2=A0/24"},
		{name: "a deselected node loses both", acts: acts(one, placed, func(w *world) { w.label("a1", "zone", "z") }), namespaces: "x=A1", nodes: "a2=A0/24"},
		{name: "a second CIDR ends it, and nothing moves", acts: acts(one, carries("a2", "A1"), pool("p", "A=a", "B=b")), namespaces: "x=A1,B1", nodes: "a2=A1 b1=B1"},
		{name: "another CIDR replaces it", acts: acts(one, placed, pool("p", "C=a")), namespaces: "x=C1", nodes: "a1=C0/24 a2=C0/24"},
		{name: "also one that the peer set", before: together(pool("p", "A5/24=a"), servedByPeer("x", "A1"), carries("a1", "A1", "A5/24"), carries("a2", "", "A5/24")),
			acts: acts(pool("p", "C=a")), namespaces: "x=C1", nodes: "a1=C0/24 a2=C0/24"},
		{name: "an invalid pool keeps it", acts: acts(one, placed, pool("p", "A=a nonsense")), namespaces: "x=A1!PoolInvalid", nodes: "a1=A0/24,A1 a2=A0/24"},
		{name: "deletion takes it back", acts: acts(one, placed, func(w *world) { w.deletePool("p") }), namespaces: "x=!PoolNotFound", nodes: "none"},
		{name: "two such pools share nodes", acts: acts(one, pool("q", "C=a"), func(w *world) { w.deletePool("p") }), namespaces: "x=!PoolNotFound", nodes: "a1=C0/24 a2=C0/24"},
		{name: "unless its nodes carry explicit addresses", acts: acts(one, pool("q", "C=a", "D=b")), namespaces: "x=A1", nodes: "a1=A1"},
		{name: "even those of an invalid pool", namespaces: "x=A1 y=C1,D1!PoolInvalid", nodes: "a1=A1 a2=C1 b1=D1",
			acts: acts(one, pool("q", "C=a", "D=b"), func(w *world) { w.join("y", "q") }, pool("q", "C=a nonsense", "D=b"))},
		{name: "and again once those are gone", namespaces: "x=A1 y=!PoolNotFound", nodes: "a1=A0/24,A1 a2=A0/24",
			acts: acts(one, pool("q", "C=a", "D=b"), func(w *world) { w.join("y", "q") }, func(w *world) { w.deletePool("q") })},
		{name: "an invalid pool's nodes get no explicit address", namespaces: "x=A1!PoolInvalid y=C1,D1!NotPlaced", nodes: "a1=A0/24,A1 a2=A0/24 b1=D1",
			acts: acts(one, placed, pool("p", "A=a nonsense"), pool("q", "C=a", "D=b"), func(w *world) { w.join("y", "q") })},
		{name: "without a Ready node it is told", acts: acts(one, fails("a1"), fails("a2")), namespaces: "x=A1!NotPlaced"},
	}, sdn)
}

func TestOVNKubernetes(t *testing.T) {
	selectPods := func(w *world) {
		edit(w, "egressip-x", func(e *ovnkube.EgressIP) { e.Spec.PodSelector.MatchLabels = map[string]string{"app": "web"} })
	}
	tell(t, []story{
		{name: "the pool's nodes are labelled", acts: acts(func(w *world) { w.node("z1", "D1"); w.label("a2", "excluded", "") }), nodes: "a1 b1"},
		{name: "only our labels are removed", before: func(w *world) { w.label("a2", egress.AssignableLabel, "") }, acts: acts(func(w *world) { w.deletePool("p") }), nodes: "a2"},
		{name: "labels stay for an invalid pool", acts: acts(func(w *world) {
			edit(w, "p", func(p *v1alpha1.EgressIPAM) { p.Spec.NodeSelector.MatchExpressions[0].Operator = "exists" })
		}), nodes: "a1 a2 b1"},
		{name: "dual stack", acts: acts(pool("p", "A=a", "2001:db8::/64=a"), joins("x"), func(w *world) {
			w.join("y", "p")
			w.annotate("y", egress.NamespaceAssociationAnnotation, "2001:DB8:0::9")
		}), namespaces: "x=A1,2001:db8::1 y=A2,2001:db8::9"},
		{name: "all of a node's addresses are skipped", namespaces: "x=A3,B1", acts: acts(func(w *world) {
			edit(w, "a1", func(n *corev1.Node) {
				n.Annotations = map[string]string{"k8s.ovn.org/node-primary-ifaddr": long(`{"ipv4":"A1/24"}`), "k8s.ovn.org/host-cidrs": long(`["A2/24"]`)}
			})
		}, joins("x"))},
		{name: "someone else's object of that name is left alone", before: together(func(w *world) { w.publish("x", "A1") }, selectPods),
			acts: acts(joins("x")), namespaces: "x=A2,B1/A1!NotPublished"},
		{name: "our object is repaired", namespaces: "x=A1,B1", acts: acts(joins("x"), together(selectPods, func(w *world) {
			edit(w, "egressip-x", func(e *ovnkube.EgressIP) {
				e.Spec.EgressIPs, e.Spec.NamespaceSelector.MatchLabels = list("A9"), map[string]string{"team": "x"}
			})
		}))},
		{name: "a deleted object comes back", acts: acts(joins("x"), func(w *world) { w.remove("EgressIP", "egressip-x") }), namespaces: "x=A1,B1"},
		{name: "a copy of our object is not ours", namespaces: "copy=/A7 x=A1,B1", acts: acts(joins("x"), func(w *world) {
			w.annotate("copy", "team", "x")
			edit(w, "egressip-x", func(e *ovnkube.EgressIP) { e.Name, e.Spec.EgressIPs = "egressip-copy", list("A7") })
		})},
	}, ovn)
}

func TestNodesAreLabelledBeforeAnEgressIPIsMade(t *testing.T) {
	w := usualWorld(t, ovn)
	w.join("x", "p", "A1,B1")
	w.deliver()
	x := egress.Task{Kind: egress.NamespaceTask, Name: "x"}
	w.run(egress.Task{Kind: egress.NodeTask, Name: "a1"})
	w.run(egress.Task{Kind: egress.NodeTask, Name: "a2"})
	if w.deliver(); w.planner.Next(x) != nil {
		t.Error("b1 has no label yet")
	}
	w.planner.Report(egress.Task{Kind: egress.NodeTask, Name: "b1"}, errors.New("denied"))
	if w.planner.Next(x) == nil {
		t.Error("a node that cannot be labelled holds up the namespace")
	}
	state, _ := w.planner.State("p")
	testkit.Fails(t, state.Failure, nil, "node b1: denied")
}

func TestAnAddressThatOVNHasNotPlacedIsAProblem(t *testing.T) {
	w := usualWorld(t, ovn)
	w.join("x", "p")
	w.settle()
	place := func(addr, node string) (egress.Problem, bool) {
		edit(w, "egressip-x", func(e *ovnkube.EgressIP) {
			if e.Status == nil {
				e.Status = &ovnkube.EgressIPStatus{}
			}
			e.Status.Items = append(e.Status.Items, ovnkube.Placement{EgressIP: long(addr), Node: node})
		})
		w.settle()
		return w.planner.Problem("x")
	}
	problem, _ := place("A1", "a2")
	testkit.Contains(t, problem.Message, "10.2.0.1", "egressip-x")
	if problem, ok := place("B1", "b1"); ok {
		t.Errorf("still %+v", problem)
	}
	const unlimited = 4294967295
	testkit.Equal(t, []egress.NodeLoad{{"p", "a1", unlimited, 1}, {"p", "a2", unlimited, 2}, {"p", "b1", unlimited, 2}}, w.planner.Loads())
}

func TestOnACloud(t *testing.T) {
	cloud := together(capacity("a1", 9), capacity("a2", 9), capacity("b1", 9))
	uses := func(addrs ...string) act { return func(w *world) { w.inUse = addrs } }
	answers := func(err error) act { return func(w *world) { w.cloudErr = err; w.survey() } }
	down := errors.New("down")
	tell(t, []story{
		{name: "reserved and used addresses are skipped", before: cloud, acts: acts(uses("A4", "A5"), joins("x")), namespaces: "x=A6,B4", nodes: "a1=A6 b1=B4"},
		{name: "a pin that is in use is refused", before: cloud, acts: acts(uses("A9"), pins("x", "A9,B9")), namespaces: "x=A9,B9/!PinRefused"},
		{name: "its own attached addresses stay", before: cloud, acts: acts(joins("x"), uses("A4", "B4"), answers(nil)), namespaces: "x=A4,B4"},
		{name: "nothing is given out after a failed survey", before: cloud, acts: acts(joins("x"), answers(down), joins("y"), fails("a1")),
			namespaces: "x=A4,B4 y=!CloudUnavailable", nodes: "a2=A4 b1=B4"},
		{name: "until one succeeds", before: cloud, acts: acts(answers(down), joins("x"), uses("A4"), answers(nil)), namespaces: "x=A5,B4"},
		{name: "a freed address goes to who waits once it is detached", before: cloud, namespaces: "y=A4,B4",
			acts: acts(pool("p", "A0/29=a A5 A6", "B=b"), joins("x", "y"), uses("A4"), answers(nil), deleted("x"), uses(), answers(nil))},
		{name: "one CIDR is placed explicitly", before: cloud, acts: acts(pool("p", "A=a"), joins("x")), namespaces: "x=A4", nodes: "a1=A4"},
	}, egress.Platform{Plugin: egress.OpenShiftSDN, Cloud: true}, egress.Platform{Plugin: egress.OVNKubernetes, Cloud: true})
	tell(t, []story{
		{name: "a node whose capacity is unknown gets nothing", before: capacity("a2", 9), acts: acts(joins("x")), namespaces: "x=A4,B4!NotPlaced", nodes: "a2=A4"},
	}, egress.Platform{Plugin: egress.OpenShiftSDN, Cloud: true})
}

func TestASurveyFromBeforeAPoolWasMadeServesNoOne(t *testing.T) {
	w := usualWorld(t, egress.Platform{Cloud: true})
	w.settle()
	early := w.planner.Survey()
	w.pool("q", "C=a")
	w.join("x", "q")
	w.deliver()
	w.planner.ObserveCloud(early, nil, nil)
	w.inUse = []string{"C4"}
	w.settle()
	testkit.Equal(t, "x=C5", w.namespaces())
}
