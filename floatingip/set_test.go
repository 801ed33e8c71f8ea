package floatingip_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/internal/testkit"
)

func newState(name string, policy v1beta1.ReclaimPolicy, nodes ...string) *floatingip.SetState {
	s := &floatingip.SetState{Set: &v1beta1.FloatingIPSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: "uid"},
		Spec:       v1beta1.FloatingIPSetSpec{Allocation: v1beta1.Allocation{Network: "public", ReclaimPolicy: policy}},
	}}
	for _, node := range nodes {
		s.Nodes = append(s.Nodes, corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}})
	}
	return s
}

// carryOut applies the changes that keep lets through.
func carryOut[T any, P floatingip.Child[P]](t testing.TB, items *[]T, changes []floatingip.Change[P], keep func() bool) {
	for _, c := range changes {
		if !keep() {
			continue
		}
		named := func(child P) func(T) bool {
			return func(item T) bool { return any(&item).(P).GetName() == child.GetName() }
		}
		if c.Old != nil {
			*items = slices.DeleteFunc(slices.Clone(*items), named(c.Old))
		}
		if c.New != nil {
			if slices.ContainsFunc(*items, named(c.New)) || len(validation.IsDNS1123Subdomain(c.New.GetName())) > 0 {
				t.Fatalf("the name %s is taken or invalid", c.New.GetName())
			}
			*items = append(*items, *any(c.New).(*T))
		}
	}
}

// settle plans until nothing is left, and allocates as the controller would.
func settle(t testing.TB, s *floatingip.SetState, keep func() bool) floatingip.SetPlan {
	for range 100 {
		plan, err := floatingip.PlanSet(*s)
		if testkit.Must(t, err); plan.Empty() {
			return plan
		}
		carryOut(t, &s.FloatingIPs, plan.FloatingIPs, keep)
		carryOut(t, &s.Associates, plan.Associates, keep)
		for i := range s.FloatingIPs {
			s.FloatingIPs[i].Status.ID = s.FloatingIPs[i].Name
		}
	}
	t.Fatal("the plans do not end")
	return floatingip.SetPlan{}
}

func always() bool { return true }

// The model: one FloatingIP and one Associate for each node, none of which
// changes while its node stays, and with Retain as many FloatingIPs as there
// ever were nodes at once.
func TestASetFollowsItsNodesThoughWritesFail(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		policy := []v1beta1.ReclaimPolicy{"", v1beta1.Retain}[seed%2]
		name := []string{"edge", strings.Repeat("long.", 50) + "x", "a"}[seed%3]
		s, most, previous := newState(name, policy), 0, map[string]string{}
		for range 15 {
			var nodes []string
			for n := range 6 {
				if random.IntN(2) == 0 {
					nodes = append(nodes, fmt.Sprint("n", n, ".example.com"))
				}
			}
			s.Nodes, most = newState("", "", nodes...).Nodes, max(most, len(nodes))
			plan := settle(t, s, func() bool { return random.IntN(4) > 0 })

			has, mirrored := map[string]string{}, map[string]string{}
			for _, fip := range s.FloatingIPs {
				if node := fip.Spec.Node; node != "" {
					if has[node] != "" || previous[node] != "" && previous[node] != fip.Name {
						t.Fatalf("seed %d: %s has %s, and had %q and %q", seed, node, fip.Name, has[node], previous[node])
					}
					has[node] = fip.Name
				}
			}
			for _, a := range s.Associates {
				mirrored[a.Spec.Node] = a.Spec.FloatingIP
			}
			total := map[bool]int{true: most, false: len(nodes)}[policy == v1beta1.Retain]
			testkit.Equal(t, has, mirrored)
			testkit.Equal(t, []int{len(nodes), len(nodes), total, total - len(nodes)}, []int{len(has), len(s.Associates), len(s.FloatingIPs), len(plan.Spares)})
			previous = has
		}
	}
}

// Marks hold these names, so they must never change.
func TestChildNamesDeriveFromTheSetAndTheNode(t *testing.T) {
	s := newState("edge", "", "n1")
	settle(t, s, always)
	testkit.Equal(t, []string{"edge-n1-0426aa90", "edge-n1-0426aa90"}, []string{s.FloatingIPs[0].Name, s.Associates[0].Name})

	theirs := v1beta1.FloatingIP{ObjectMeta: metav1.ObjectMeta{Name: s.FloatingIPs[0].Name}}
	s = newState("edge", "", "n1")
	s.FloatingIPs = []v1beta1.FloatingIP{theirs}
	settle(t, s, always)
	testkit.Equal(t, theirs.ObjectMeta, s.FloatingIPs[0].ObjectMeta)
	testkit.Equal(t, "edge-n1-c83b0df1", s.FloatingIPs[1].Name)
}

func TestAddressesWithoutAFloatingIP(t *testing.T) {
	orphan := func(name, words string, at floatingip.Endpoint) floatingip.Address {
		return floatingip.Address{ID: name, At: at, Description: "[netclaim prod/ns/" + name + words + "]"}
	}
	for policy, want := range map[v1beta1.ReclaimPolicy][]string{
		"":             {"on-server for n1", "idle for n2", "release surplus", "release used-by-others"},
		v1beta1.Retain: {"on-server for n1", "idle for n2", "kept for ", "surplus for ", "used-by-others for "},
	} {
		s := newState("edge", policy, "n1", "n2")
		s.Nodes[0].Spec.ProviderID = "openstack:///s1"
		s.Addresses = []floatingip.Address{
			orphan("on-server", " port=p", floatingip.Endpoint{PortID: "p", Server: "s1"}), orphan("idle", "", floatingip.Endpoint{}),
			orphan("kept", " retain", floatingip.Endpoint{}), orphan("used-by-others", "", floatingip.Endpoint{PortID: "x", Server: "stranger"}),
			orphan("surplus", "", floatingip.Endpoint{}),
		}
		plan, err := floatingip.PlanSet(*s)
		testkit.Must(t, err)
		var got []string
		for _, c := range plan.FloatingIPs {
			got = append(got, c.New.Name+" for "+c.New.Spec.Node)
		}
		for _, claim := range plan.Release {
			got = append(got, "release "+claim.Name)
		}
		testkit.Equal(t, want, got)
	}
}

func TestWithoutPortDetailsTheFixedIPFindsARestoredAddressesNode(t *testing.T) {
	s := newState("edge", "", "n1", "n2")
	for i, ip := range []string{"10.0.0.2", "10.0.0.1"} {
		s.Nodes[i].Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: ip}}
		s.Addresses = append(s.Addresses, floatingip.Address{
			ID: ip, At: floatingip.Endpoint{PortID: ip, FixedIP: netip.MustParseAddr(ip)}, Description: "[netclaim prod/ns/on-" + ip + " port=" + ip + "]",
		})
	}
	members := settle(t, s, always).Members
	testkit.Equal(t, []string{"on-10.0.0.2", "on-10.0.0.1"}, []string{members[0].FloatingIP.Name, members[1].FloatingIP.Name})
}

func TestDeletingASetWithOrphanCascadeKeepsItsChildren(t *testing.T) {
	s := newState("edge", "", "n1")
	settle(t, s, always)
	s.Set.DeletionTimestamp, s.Set.Finalizers = new(metav1.Now()), []string{metav1.FinalizerOrphanDependents}
	settle(t, s, always)
	// The garbage collector drops the references, and then its finalizer.
	s.Set.Finalizers, s.FloatingIPs[0].OwnerReferences, s.Associates[0].OwnerReferences = nil, nil, nil
	settle(t, s, always)
	testkit.Equal(t, []int{1, 1}, []int{len(s.FloatingIPs), len(s.Associates)})
}

func BenchmarkPlanSet(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var nodes []string
			for i := range size {
				nodes = append(nodes, fmt.Sprint("node-", i))
			}
			s := newState("edge", "", nodes...)
			plan, _ := floatingip.PlanSet(*s)
			for i, c := range plan.FloatingIPs {
				s.FloatingIPs, s.Associates = append(s.FloatingIPs, *c.New), append(s.Associates, *plan.Associates[i].New)
				s.Addresses = append(s.Addresses, floatingip.Address{ID: c.New.Name, Description: "[netclaim prod/ns/" + c.New.Name + " set=0123456789ab port=0b5e54f1-0b5e-54f1-0b5e-54f10b5e54f1]"})
			}
			for b.Loop() {
				if plan, err := floatingip.PlanSet(*s); err != nil || !plan.Empty() {
					b.Fatal("a settled Set has a plan", err)
				}
			}
		})
	}
}
