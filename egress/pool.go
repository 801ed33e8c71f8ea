package egress

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"go4.org/netipx"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/ipam"
)

// A pool is a parsed EgressIPAM. An invalid one has what could be parsed.
type pool struct {
	object   *v1alpha1.EgressIPAM
	err      error
	selector labels.Selector
	groups   []*group
	// former are CIDRs that it has lost, and whose addresses may linger.
	former []netip.Prefix
	// takenOver says that egressip-ipam-operator has served it.
	takenOver bool
	// automatic says that OpenShiftSDN places its addresses.
	automatic bool
	// labelling says that one of its nodes is about to get AssignableLabel.
	labelling bool
}

// A group is one CIDR and the nodes that carry it.
type group struct {
	id         string
	pool       *pool
	prefix     netip.Prefix
	labelValue string
	// choices are the addresses that may be handed out unasked.
	choices *netipx.IPSet
	used    int64
	// nodes match, and usable are those that can carry an address now.
	nodes, usable []*node
	// line has the namespaces that wait for an address, oldest first.
	line []*namespace
}

// Validate returns all that is wrong with a pool on a platform, or nil.
func Validate(obj *v1alpha1.EgressIPAM, platform Platform) error { return parsePool(obj, platform).err }

func parsePool(obj *v1alpha1.EgressIPAM, platform Platform) *pool {
	p := &pool{object: obj}
	var problems []string
	complain := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }

	var err error
	if p.selector, err = metav1.LabelSelectorAsSelector(&obj.Spec.NodeSelector); err != nil {
		p.selector = labels.Nothing()
		complain("spec.nodeSelector: %v", err)
	}
	if len(validation.IsQualifiedName(strings.TrimSpace(obj.Spec.TopologyLabel))) > 0 {
		complain("spec.topologyLabel: %.60q is not the key of a label", obj.Spec.TopologyLabel)
	}
	for i, a := range obj.Spec.CIDRAssignments {
		if i == MaxCIDRs {
			complain("spec.cidrAssignments: there are more than %d", MaxCIDRs)
			break
		}
		g, err := parseGroup(a, platform)
		if err != nil {
			complain("spec.cidrAssignments[%d].%v", i, err)
		}
		if g != nil {
			g.id, g.pool = fmt.Sprint(obj.Name, "/", i), p
			p.groups = append(p.groups, g)
		}
	}
	if len(problems) > 0 {
		p.err = errors.New(strings.Join(problems, "; "))
	}
	return p
}

func parseGroup(a v1alpha1.CIDRAssignment, platform Platform) (g *group, err error) {
	prefix, ok := parsePrefix(a.CIDR)
	if !ok {
		return nil, fmt.Errorf("CIDR: %.60q is not a CIDR such as 192.0.2.0/24", a.CIDR)
	}
	var choices netipx.IPSetBuilder
	choices.AddRange(ipam.Hosts(prefix))
	if platform.Cloud {
		for _, addr := range CloudReserved(prefix) {
			choices.Remove(addr)
		}
	}
	for _, text := range a.ReservedIPs {
		switch addr, ok := parseAddr(strings.TrimSpace(text)); {
		case !ok:
			err = fmt.Errorf("reservedIPs: %.60q is not a single IP address", text)
		case !prefix.Contains(addr):
			err = fmt.Errorf("reservedIPs: %s is outside %s", addr, prefix)
		default:
			choices.Remove(addr)
		}
	}
	if prefix.Addr().Is6() && platform.Plugin == OpenShiftSDN {
		err = fmt.Errorf("CIDR: %s is IPv6, which OpenShiftSDN cannot carry", prefix)
	}
	g = &group{prefix: prefix, labelValue: strings.TrimSpace(a.LabelValue)}
	g.choices, _ = choices.IPSet() // every part was valid
	return g, err
}

func (p *pool) deleting() bool { return p.object.DeletionTimestamp != nil }

// serves is false for a missing pool too.
func (p *pool) serves() bool { return p != nil && p.err == nil && !p.deleting() }

func (p *pool) prefixes() []netip.Prefix {
	prefixes := make([]netip.Prefix, len(p.groups))
	for i, g := range p.groups {
		prefixes[i] = g.prefix
	}
	return prefixes
}

// narrowest returns the index of the smallest group that has addr and is not
// skipped, or -1.
func (p *pool) narrowest(addr netip.Addr, skip func(i int) bool) int {
	best := -1
	for i, g := range p.groups {
		if g.prefix.Contains(addr) && (skip == nil || !skip(i)) && (best < 0 || g.prefix.Bits() > p.groups[best].prefix.Bits()) {
			best = i
		}
	}
	return best
}

func (g *group) matches(n *corev1.Node) bool {
	value, ok := n.Labels[strings.TrimSpace(g.pool.object.Spec.TopologyLabel)]
	return ok && value == g.labelValue && g.pool.selector.Matches(labels.Set(n.Labels))
}

// observePool takes nil for a pool that is gone.
func (p *Planner) observePool(name string, obj *v1alpha1.EgressIPAM) {
	old := p.pools[name]
	if old != nil && obj != nil && old.object.UID == obj.UID && old.deleting() == (obj.DeletionTimestamp != nil) &&
		reflect.DeepEqual(old.object.Spec, obj.Spec) {
		old.object = obj
		return
	}
	var former []netip.Prefix
	if old != nil {
		former = append(old.prefixes(), old.former...)
		for _, g := range old.groups {
			p.book.ledger.RemovePool(g.id)
		}
	}
	delete(p.pools, name)
	p.regroup, p.allNodesDue = true, true
	maps.Copy(p.undecided, p.members[name])
	if obj == nil {
		return
	}

	pool := parsePool(obj, p.platform)
	p.pools[name] = pool
	pool.takenOver = obj.Status.TakenOver || old != nil && old.takenOver
	for _, usage := range obj.Status.CIDRs {
		if prefix, ok := parsePrefix(usage.CIDR); ok {
			former = append(former, prefix)
		}
	}
	slices.SortFunc(former, netipx.ComparePrefix)
	pool.former = filter(slices.Compact(former), not(among(pool.prefixes())))
	if pool.serves() {
		for _, g := range pool.groups {
			_ = p.book.ledger.SetPool(g.id, g.choices) // they are of one family
		}
		if p.platform.Cloud {
			p.askCloud()
		}
	}
	p.due[Task{PoolTask, name}] = true
}

func (p *Planner) sortedPools() (pools []*pool) {
	for _, name := range slices.Sorted(maps.Keys(p.pools)) {
		pools = append(pools, p.pools[name])
	}
	return pools
}
