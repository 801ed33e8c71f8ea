package egress

import (
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

// labelWrite lets OVN-Kubernetes use the nodes of every pool, and no others
// that we once let it use.
func (p *Planner) labelWrite(n *node) *Write {
	if n.object == nil {
		return nil
	}
	value, labelled := n.object.Labels[AssignableLabel]
	switch wanted := len(n.serving()) > 0; {
	case wanted && !labelled:
		obj := n.object.DeepCopy()
		metav1.SetMetaDataLabel(&obj.ObjectMeta, AssignableLabel, AssignableValue)
		return newWrite(tie{carrying, n.name}, n.object, obj, "Node %s: add label %s", n.name, AssignableLabel)
	case !wanted && value == AssignableValue && !p.neededFrozen(n):
		obj := n.object.DeepCopy()
		delete(obj.Labels, AssignableLabel)
		return newWrite(tie{carrying, n.name}, n.object, obj, "Node %s: remove label %s", n.name, AssignableLabel)
	}
	return nil
}

// neededFrozen reports whether a node carries a frozen address, or may belong
// to a pool that is merely invalid.
func (p *Planner) neededFrozen(n *node) bool {
	for addr := range p.frozen {
		for _, owner := range p.book.names(addr, routed) {
			if p.namespaces[owner].nodeOf(addr) == n.name {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.sortedPools(), func(pool *pool) bool { return pool.err != nil && !pool.deleting() })
}

// placements returns where OVN-Kubernetes has put the namespace's addresses.
func (n *namespace) placements() []ovnkube.Placement {
	if n.egressIP == nil || n.egressIP.Status == nil {
		return nil
	}
	return n.egressIP.Status.Items
}

func (n *namespace) nodeOf(addr netip.Addr) string {
	for _, item := range n.placements() {
		if placed, _ := parseAddr(item.EgressIP); placed == addr {
			return item.Node
		}
	}
	return ""
}
