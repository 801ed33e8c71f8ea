package floatingip

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// SetState is what [PlanSet] decides on. It changes none of it.
type SetState struct {
	Set *v1beta1.FloatingIPSet
	// Nodes has at least those that match.
	Nodes []corev1.Node
	// Sets, FloatingIPs and Associates are all those of the namespace.
	Sets        []v1beta1.FloatingIPSet
	FloatingIPs []v1beta1.FloatingIP
	Associates  []v1beta1.FloatingIPAssociate
	// Addresses are the Set's in Neutron, read before the FloatingIPs. Through
	// them it finds the addresses of children that no longer exist.
	Addresses []Address
}

// A SetPlan is what a Set is to do next. Plan again once it is carried out,
// until it is empty.
type SetPlan struct {
	FloatingIPs []Change[*v1beta1.FloatingIP]
	Associates  []Change[*v1beta1.FloatingIPAssociate]
	// Release has the claims of addresses that have no FloatingIP and no use.
	Release []Claim
	// TakingOver says that the changes adopt what openstack-fip-controller made,
	// and that nothing else has been planned.
	TakingOver bool

	// Members has one entry for each matching node, by name.
	Members []Member
	// Spares wait for a node, and Leaving are being deleted.
	Spares, Leaving []*v1beta1.FloatingIP
}

// Empty reports whether there is nothing to write.
func (p SetPlan) Empty() bool { return len(p.FloatingIPs)+len(p.Associates)+len(p.Release) == 0 }

// A Member is a matching node and its children, as they are once the plan is
// carried out. They are nil while it has to wait.
type Member struct {
	Node       Node
	FloatingIP *v1beta1.FloatingIP
	Associate  *v1beta1.FloatingIPAssociate
	// Rival is the older Set that gives the node an address of the same network.
	Rival string
}

type setPlanner struct {
	SetState
	plan        SetPlan
	retain      bool
	deleting    bool
	floatingIPs map[string]*v1beta1.FloatingIP
	associates  map[string]*v1beta1.FloatingIPAssociate
	// addresses is by the name of their FloatingIP, which may be gone.
	addresses map[string]Address
}

// PlanSet gives each matching node a FloatingIP and an Associate, and takes
// them from all others; a Set that is being deleted matches no node. Resources
// that are not the Set's are left alone. It fails with [ErrInvalid] for a bad
// selector.
//
// A node gets, in this order: the FloatingIP that it has, the Set's address that
// is on its server, the one that was made for it, one that is retained or has
// lost its FloatingIP, a new one.
func PlanSet(state SetState) (SetPlan, error) {
	set := state.Set
	p := &setPlanner{
		SetState: state, retain: set.Spec.ReclaimPolicy == v1beta1.Retain, deleting: set.DeletionTimestamp != nil,
		floatingIPs: byName(state.FloatingIPs), associates: byName(state.Associates), addresses: map[string]Address{},
	}
	if p.deleting && slices.Contains(set.Finalizers, metav1.FinalizerOrphanDependents) {
		return SetPlan{}, nil
	}
	if set.Status.ObservedGeneration == 0 {
		if p.takeOver(); !p.plan.Empty() {
			p.plan.TakingOver = true
			return p.plan, nil
		}
	}
	for _, a := range slices.Backward(slices.SortedFunc(slices.Values(state.Addresses), seniority)) {
		if mark, marked := ParseMark(a.Description); marked {
			p.addresses[mark.Name] = a
		}
	}
	if err := p.match(); err != nil {
		return SetPlan{}, err
	}
	p.planFloatingIPs()
	p.planAssociates()
	return p.plan, nil
}

func byName[T any, P interface {
	*T
	metav1.Object
}](items []T) map[string]P {
	found := make(map[string]P, len(items))
	for i := range items {
		found[P(&items[i]).GetName()] = &items[i]
	}
	return found
}

// match lists the members, each with the rival that it would yield to.
func (p *setPlanner) match() error {
	if p.deleting {
		return nil
	}
	selector, err := ParseSelector(p.Set.Spec.NodeSelector)
	if err != nil {
		return err
	}
	type rival struct {
		*v1beta1.FloatingIPSet
		selector labels.Selector
	}
	var rivals []rival
	for i := range p.Sets {
		other := &p.Sets[i]
		if other.Name == p.Set.Name || Older(other, p.Set) > 0 ||
			!sameName(other.Spec.Network, p.Set.Spec.Network) || !sameName(other.Spec.PortNetwork, p.Set.Spec.PortNetwork) {
			continue
		}
		if selector, err := ParseSelector(other.Spec.NodeSelector); err == nil {
			rivals = append(rivals, rival{other, selector})
		}
	}
	slices.SortFunc(rivals, Older)
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if !selector.Matches(labels.Set(node.Labels)) {
			continue
		}
		m := Member{Node: NodeOf(node)}
		if i := slices.IndexFunc(rivals, func(r rival) bool { return r.selector.Matches(labels.Set(node.Labels)) }); i >= 0 {
			m.Rival = rivals[i].Name
		}
		p.plan.Members = append(p.plan.Members, m)
	}
	slices.SortFunc(p.plan.Members, func(a, b Member) int { return cmp.Compare(a.Node.Name, b.Node.Name) })
	return nil
}

// standing says whether a child is the Set's, and whether it was restored with
// the UID of the Set's former self. The garbage collector may be about to delete
// such a one, so it is replaced and not adopted; its address is unaffected.
func (p *setPlanner) standing(child metav1.Object) (ours, stale bool) {
	name, ref := SetOf(child)
	// A Set that is deleted with --cascade=orphan loses its references first.
	ours = name == p.Set.Name && (ref != nil || !p.deleting)
	return ours, ours && ref != nil && ref.UID != p.Set.UID
}

func (p *setPlanner) planAssociates() {
	type change = Change[*v1beta1.FloatingIPAssociate]
	wanted := map[v1beta1.FloatingIPAssociateSpec]*Member{}
	specOf := func(m *Member) v1beta1.FloatingIPAssociateSpec {
		return v1beta1.FloatingIPAssociateSpec{FloatingIP: m.FloatingIP.Name, Node: m.Node.Name, PortNetwork: p.Set.Spec.PortNetwork}
	}
	for i := range p.plan.Members {
		if m := &p.plan.Members[i]; m.FloatingIP != nil {
			wanted[specOf(m)] = m
		}
	}
	going := map[string]bool{}
	for _, associate := range sorted(p.Associates) {
		ours, stale := p.standing(associate)
		spec := associate.Spec
		spec.PortNetwork = p.Set.Spec.PortNetwork
		switch m := wanted[spec]; {
		case !ours:
		case associate.DeletionTimestamp != nil:
			going[associate.Name] = true
		case stale || m == nil || m.Associate != nil:
			going[associate.Name] = true
			p.plan.Associates = append(p.plan.Associates, change{Old: associate})
		case isOwned(p.Set, associate) && associate.Spec == spec:
			m.Associate = associate
		default:
			m.Associate = owned(p.Set, associate)
			m.Associate.Spec = spec
			p.plan.Associates = append(p.plan.Associates, change{associate, m.Associate})
		}
	}
	for i := range p.plan.Members {
		m := &p.plan.Members[i]
		if m.FloatingIP == nil || m.Associate != nil {
			continue
		}
		name := p.freeName(m.Node.Name, func(name string) bool { return p.associates[name] != nil && !going[name] })
		if !going[name] {
			m.Associate = owned(p.Set, &v1beta1.FloatingIPAssociate{ObjectMeta: metav1.ObjectMeta{Namespace: p.Set.Namespace, Name: name}, Spec: specOf(m)})
			p.plan.Associates = append(p.plan.Associates, change{New: m.Associate})
		}
	}
}

func (p *setPlanner) freeName(node string, taken func(string) bool) string {
	for attempt := 0; ; attempt++ {
		if name := childName(p.Set.Name, node, attempt); !taken(name) {
			return name
		}
	}
}

// sorted returns pointers to the items, by name.
func sorted[T any, P interface {
	*T
	metav1.Object
}](items []T) []P {
	pointers := make([]P, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	slices.SortFunc(pointers, func(a, b P) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return pointers
}
