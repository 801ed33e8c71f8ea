package egress_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/internal/testkit"
)

// chaos drives a world in random order: watches lag, writes land late, fail or
// lose their reply, and the planner restarts.
type chaos struct {
	*world
	*rand.Rand
	due            []egress.Task
	inFlight, late []*egress.Write
}

func pick[T any](c *chaos, items ...T) T { return items[c.IntN(len(items))] }

func (c *chaos) user() {
	name, node := pick(c, "u", "v", "w", "x", "y", "z"), pick(c, "a1", "a2", "b1")
	exists := get[*corev1.Namespace](c.world, name) != nil
	switch c.IntN(12) {
	case 0, 1, 2:
		c.join(name, pick(c, "p", "p", "q"))
	case 3:
		c.join(name, "p", fmt.Sprintf("A%d,B%d", c.IntN(6), c.IntN(6)))
	case 4:
		c.deleteNamespace(name)
	case 5:
		if exists {
			c.unannotate(name, pick(c, egress.NamespaceAnnotation, egress.NamespaceAssociationAnnotation))
		}
	case 6, 7:
		c.ready(node, pick(c, corev1.ConditionTrue, corev1.ConditionTrue, corev1.ConditionFalse))
	case 8:
		c.label(node, "zone", pick(c, "a", "b", "z"))
	case 9:
		c.pool(pick(c, "p", "q"), pick(c, []string{"A0/29=a", "B=b"}, []string{"B=b", "A0/30=a"}, []string{"A0/29=a", "C=b"}, []string{"A0/29=a"}, []string{"A=a nonsense"})...)
	case 10:
		capacity(node, 1+c.IntN(4))(c.world)
	}
}

func (c *chaos) step() {
	c.due = append(c.due, c.planner.Due()...)
	switch n := c.IntN(100); {
	case n < 8:
		c.user()
	case n < 9:
		c.due, c.inFlight, c.late = nil, nil, nil
		c.restart()
	case n < 45 && len(c.unseen) > 0:
		kind := pick(c, slices.Sorted(maps.Keys(c.unseen))...)
		c.unseen[kind][0]()
		if c.unseen[kind] = c.unseen[kind][1:]; len(c.unseen[kind]) == 0 {
			delete(c.unseen, kind)
		}
	case n < 65 && len(c.inFlight) > 0:
		i := c.IntN(len(c.inFlight))
		write := c.inFlight[i]
		c.inFlight = slices.Delete(c.inFlight, i, i+1)
		if c.IntN(8) == 0 { // it times out, and may land at any time
			c.late = append(c.late, write)
			c.due = append(c.due, write.Task)
		} else if !c.store(write) {
			c.due = append(c.due, write.Task)
		}
	case n < 67 && len(c.late) > 0:
		// Nothing can fence a creation.
		if write := pick(c, c.late...); write.Old != nil {
			c.store(write)
		}
	default:
		c.plan()
	}
}

func (c *chaos) plan() {
	for range min(len(c.due), 4) {
		i := c.IntN(len(c.due))
		task := c.due[i]
		if slices.ContainsFunc(c.inFlight, func(w *egress.Write) bool { return w.Task == task }) {
			continue
		}
		c.due = slices.DeleteFunc(c.due, func(t egress.Task) bool { return t == task })
		if task.Kind >= egress.PoolTask {
			c.run(task)
		} else if write := c.planner.Next(task); write != nil {
			c.inFlight = append(c.inFlight, write)
		}
		return
	}
}

// holders maps each published address to its namespace, and each carried one to
// its node. It fails the test on any that has two.
func (w *world) holders() (namespaces, nodes map[string]string) {
	namespaces, nodes = map[string]string{}, map[string]string{}
	note := func(holders map[string]string, name string, addrs []string) {
		for _, addr := range addrs {
			if other := holders[addr]; other != "" {
				w.t.Fatalf("%s is in both %s and %s, after %q", addr, other, name, w.writes[max(len(w.writes)-8, 0):])
			}
			holders[addr] = name
		}
	}
	for _, n := range all[*ocpnetv1.NetNamespace](w) {
		note(namespaces, n.Name, w.published(n.Name))
	}
	for _, e := range all[*ovnkube.EgressIP](w) {
		note(namespaces, strings.TrimPrefix(e.Name, "egressip-"), e.Spec.EgressIPs)
	}
	for _, h := range all[*ocpnetv1.HostSubnet](w) {
		note(nodes, h.Name, egress.GetHostHostSubnetEgressIPsAsStrings(h.EgressIPs))
	}
	return namespaces, nodes
}

func TestNoOrderOfEventsGivesADuplicateOrALeak(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			platform := []egress.Platform{sdn, ovn, {Plugin: egress.OpenShiftSDN, Cloud: true}}[seed%3]
			c := &chaos{world: usualWorld(t, platform), Rand: rand.New(rand.NewPCG(seed, 0))}
			c.pool("q", "A0/29=a", "B=b")
			c.restart()
			for range 1500 {
				stored := len(c.writes)
				if c.step(); len(c.writes) > stored {
					c.holders()
				}
			}
			c.comeToRest()
			c.checkAtRest()

			c.deletePool("p")
			c.deletePool("q")
			c.settle()
			namespaces, _ := c.holders()
			testkit.Equal(t, nil, namespaces)
			testkit.Equal(t, "", c.nodes())
		})
	}
}

// comeToRest retries only the tasks that were due, so that a forgotten one shows.
func (c *chaos) comeToRest() {
	c.pool("p", "A0/29=a", "B=b")
	c.pool("q", "A0/29=a", "C=b")
	for _, write := range c.inFlight {
		c.due = append(c.due, write.Task)
	}
	c.deliver()
	for _, task := range c.due {
		c.run(task)
	}
	c.settle()
}

func (c *chaos) checkAtRest() {
	namespaces, nodes := c.holders()
	for addr, name := range namespaces {
		if ns := get[*corev1.Namespace](c.world, name); ns == nil || ns.Annotations[egress.NamespaceAnnotation] == "" {
			c.t.Errorf("%s is left with %s", addr, name)
		}
	}
	for addr, name := range nodes {
		node := get[*corev1.Node](c.world, name)
		zone := map[bool]string{true: "a", false: "b"}[strings.HasPrefix(addr, long("A"))]
		if namespaces[addr] == "" || node.Labels["zone"] != zone || node.Status.Conditions[0].Status != corev1.ConditionTrue {
			c.t.Errorf("%s does not belong on %s", addr, name)
		}
	}
	for _, ns := range all[*corev1.Namespace](c.world) {
		if p, troubled := c.planner.Problem(ns.Name); troubled && !p.Passing || ns.Annotations[egress.NamespaceAnnotation] == "" {
			continue
		}
		published := c.published(ns.Name)
		testkit.Equal(c.t, ns.Annotations[egress.NamespaceAssociationAnnotation], strings.Join(published, ","))
		if len(published) != 2 || c.platform != ovn && (nodes[published[0]] == "" || nodes[published[1]] == "") {
			c.t.Errorf("%s has no problem, yet has %v with nodes %s", ns.Name, published, c.nodes())
		}
	}
	c.writes = nil
	c.restart()
	c.settle()
	testkit.Equal(c.t, nil, c.writes)
}
