package egress_test

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/testkit"
)

type act = func(*world)

// A story begins with nodes a1 and a2 in zone a, b1 in zone b, and pool p with A
// and B for them. The planner comes to rest after each act.
type story struct {
	name string
	// before happens before any planner runs.
	before act
	acts   []act
	// namespaces and nodes are as the world shows them in the end. Nodes are
	// compared on the first platform, unless empty; "none" means no entry.
	namespaces, nodes string
	// live leaves out the runs with restarts.
	live bool
}

func usualWorld(t testing.TB, platform egress.Platform) *world {
	w := newWorld(t, platform)
	w.node("a1", "A201")
	w.node("a2", "A202")
	w.node("b1", "B201")
	w.pool("p", "A=a", "B=b")
	return w
}

// tell runs each story while a planner watches, with every act done while none
// runs, and with a crash after every write.
func tell(t *testing.T, stories []story, platforms ...egress.Platform) {
	for _, s := range stories {
		for _, platform := range platforms {
			for _, mode := range []string{"watching", "down", "crashing"} {
				if s.live && mode != "watching" {
					continue
				}
				t.Run(s.name+"/"+string(platform.Plugin)+"/"+mode, func(t *testing.T) {
					w := usualWorld(t, platform)
					w.crashes = mode == "crashing"
					s.run(w, mode == "down")
					testkit.Equal(t, s.namespaces, w.namespaces())
					if s.nodes != "" && platform == platforms[0] {
						testkit.Equal(t, s.nodes, cmp.Or(w.nodes(), "none"))
					}
					w.writes = nil
					w.restart()
					w.settle()
					testkit.Equal(t, nil, w.writes)
					if !s.live {
						testkit.Equal(t, s.namespaces, w.namespaces())
					}
				})
			}
		}
	}
}

func (s story) run(w *world, down bool) {
	if s.before != nil {
		s.before(w)
	}
	w.restart()
	w.settle()
	for _, act := range s.acts {
		if act(w); down {
			w.restart()
		}
		w.settle()
	}
}

func acts(list ...act) []act { return list }

// joins has namespaces opt in to pool p, in that order.
func joins(names ...string) act {
	return func(w *world) {
		for _, name := range names {
			w.join(name, "p")
		}
	}
}

func pins(name, value string) act { return func(w *world) { w.join(name, "p", value) } }

func pool(name string, entries ...string) act { return func(w *world) { w.pool(name, entries...) } }

func together(list ...act) act {
	return func(w *world) {
		for _, act := range list {
			act(w)
		}
	}
}

func optOut(name string) act {
	return func(w *world) { w.unannotate(name, egress.NamespaceAnnotation) }
}

func unpin(name string) act {
	return func(w *world) { w.unannotate(name, egress.NamespaceAssociationAnnotation) }
}

func deleted(name string) act { return func(w *world) { w.deleteNamespace(name) } }

// byHand publishes addresses, and pins them in a namespace that has not opted in.
func byHand(name, addrs string) act {
	return func(w *world) {
		w.writes = nil
		w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: name, Annotations: map[string]string{egress.NamespaceAssociationAnnotation: long(addrs)},
		}})
		w.publish(name, addrs)
	}
}

// servedByPeer leaves a namespace as egressip-ipam-operator does.
func servedByPeer(name, addrs string, carriers ...string) act {
	return func(w *world) {
		w.join(name, "p", addrs)
		w.publish(name, addrs)
		edit(w, "p", func(p *v1alpha1.EgressIPAM) { p.Status.Conditions = []metav1.Condition{{Type: "ReconcileSuccess"}} })
		for i, node := range carriers {
			w.carry(node, list(addrs)[i])
		}
	}
}
