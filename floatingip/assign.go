package floatingip

import (
	"maps"
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

type fipChange = Change[*v1beta1.FloatingIP]

// planFloatingIPs decides which FloatingIP each member has. It deals in names,
// because an address of the Set's may have lost its FloatingIP.
func (p *setPlanner) planFloatingIPs() {
	has, blocked, free := p.survey()
	taken := map[string]bool{}
	give := func(m *Member, name string) {
		if name != "" && !taken[name] && has[m.Node.Name] == "" && !blocked[m.Node.Name] {
			has[m.Node.Name], taken[name] = name, true
		}
	}
	onServer, onIP, usable := map[string]string{}, map[netip.Addr]string{}, map[string]bool{}
	var idle []string
	for _, name := range free {
		a := p.addresses[name]
		mark, _ := ParseMark(a.Description)
		if a.At.Server != "" {
			onServer[a.At.Server] = name
		}
		usable[name] = (Desired{Mark: mark}).mayMove(a)
		// Not every cloud tells whose port an address is on.
		if usable[name] && a.At.Server == "" && a.At.FixedIP.IsValid() {
			onIP[a.At.FixedIP] = name
		}
		// After a restore, an address without a FloatingIP is not worth losing.
		if orphan := p.floatingIPs[name] == nil && !mark.Retain; usable[name] && p.holds(name) && (p.retain || orphan) {
			idle = append(idle, name)
		}
	}
	for i := range p.plan.Members {
		m := &p.plan.Members[i]
		give(m, onServer[m.Node.Server])
		for _, ip := range m.Node.InternalIPs {
			give(m, onIP[ip])
		}
	}
	for i := range p.plan.Members {
		if m := &p.plan.Members[i]; has[m.Node.Name] == "" && m.Rival == "" {
			if name := childName(p.Set.Name, m.Node.Name, 0); usable[name] {
				give(m, name)
			}
		}
	}
	for i := range p.plan.Members {
		m := &p.plan.Members[i]
		if has[m.Node.Name] == "" && m.Rival == "" {
			for len(idle) > 0 && taken[idle[0]] {
				idle = idle[1:]
			}
			if len(idle) > 0 {
				give(m, idle[0])
			}
			give(m, p.freeName(m.Node.Name, func(name string) bool { return p.floatingIPs[name] != nil || p.addresses[name].ID != "" }))
		}
		if name := has[m.Node.Name]; name != "" {
			m.FloatingIP, m.Rival = p.ensure(name, m.Node.Name), ""
		}
	}
	for _, name := range free {
		if !taken[name] {
			p.retire(name)
		}
	}
}

// survey returns the FloatingIP that each member has, the nodes that wait for
// one to go, and the Set's other FloatingIPs and addresses.
func (p *setPlanner) survey() (has map[string]string, blocked map[string]bool, free []string) {
	has, blocked = make(map[string]string, len(p.plan.Members)), map[string]bool{}
	for _, m := range p.plan.Members {
		has[m.Node.Name] = ""
	}
	for _, fip := range sorted(p.FloatingIPs) {
		ours, stale := p.standing(fip)
		node := fip.Spec.Node
		switch current, matches := has[node]; {
		case !ours:
		case fip.DeletionTimestamp != nil || stale:
			blocked[node] = true
			p.drop(fip, stale)
		case !matches:
			free = append(free, fip.Name)
		case current == "":
			has[node] = fip.Name
		case p.isAttached(current) || !p.isAttached(fip.Name):
			free = append(free, fip.Name)
		default:
			has[node], free = fip.Name, append(free, current)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.addresses)) {
		if p.floatingIPs[name] == nil {
			free = append(free, name)
		}
	}
	return has, blocked, free
}

func (p *setPlanner) isAttached(name string) bool {
	return p.addresses[name].At.PortID != "" || p.floatingIPs[name].Status.PortID != ""
}

// holds reports whether there is an address of that name.
func (p *setPlanner) holds(name string) bool {
	fip := p.floatingIPs[name]
	return p.addresses[name].ID != "" || fip != nil && fip.Status.ID != ""
}

// retire keeps as a spare, or gets rid of, what no node needs.
func (p *setPlanner) retire(name string) {
	a := p.addresses[name]
	mark, _ := ParseMark(a.Description)
	retain := p.retain || mark.Retain
	switch fip := p.floatingIPs[name]; {
	case p.retain && !p.deleting && p.holds(name):
		p.plan.Spares = append(p.plan.Spares, p.ensure(name, ""))
	case fip != nil:
		p.drop(fip, false)
	case !mark.Retain || a.At.PortID != "" && a.At.PortID == mark.PortID:
		p.plan.Release = append(p.plan.Release, Claim{Namespace: p.Set.Namespace, Name: name, Set: p.Set.Name, Retain: retain})
	}
}

// drop deletes a FloatingIP, once it has the Set's policy.
func (p *setPlanner) drop(fip *v1beta1.FloatingIP, stale bool) {
	p.plan.Leaving = append(p.plan.Leaving, fip)
	differs := !stale && (fip.Spec.ReclaimPolicy == v1beta1.Retain) != p.retain
	switch deleting := fip.DeletionTimestamp != nil; {
	// A user may give Retain to one that is stuck.
	case differs && (!deleting || p.retain):
		changed := fip.DeepCopy()
		changed.Spec.ReclaimPolicy = p.Set.Spec.ReclaimPolicy
		p.plan.FloatingIPs = append(p.plan.FloatingIPs, fipChange{fip, changed})
	case !deleting:
		p.plan.FloatingIPs = append(p.plan.FloatingIPs, fipChange{Old: fip})
	}
}

// ensure returns the FloatingIP of that name as it is to be.
func (p *setPlanner) ensure(name, node string) *v1beta1.FloatingIP {
	if fip := p.floatingIPs[name]; fip != nil {
		return p.keep(fip, node)
	}
	// With the finalizer from the start, the first call to Neutron leaves sooner.
	meta := metav1.ObjectMeta{Namespace: p.Set.Namespace, Name: name, Finalizers: []string{v1beta1.FloatingIPFinalizer}}
	fip := owned(p.Set, &v1beta1.FloatingIP{ObjectMeta: meta, Spec: p.spec(node)})
	p.plan.FloatingIPs = append(p.plan.FloatingIPs, fipChange{New: fip})
	return fip
}

func (p *setPlanner) keep(fip *v1beta1.FloatingIP, node string) *v1beta1.FloatingIP {
	spec := p.spec(node)
	if spec.Address = fip.Spec.Address; isOwned(p.Set, fip) && fip.Spec == spec {
		return fip
	}
	changed := owned(p.Set, fip)
	changed.Spec = spec
	p.plan.FloatingIPs = append(p.plan.FloatingIPs, fipChange{fip, changed})
	return changed
}

func (p *setPlanner) spec(node string) v1beta1.FloatingIPSpec {
	return v1beta1.FloatingIPSpec{Allocation: p.Set.Spec.Allocation, Node: node, PortNetwork: p.Set.Spec.PortNetwork}
}
