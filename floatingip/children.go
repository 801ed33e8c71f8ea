package floatingip

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

var setKind = v1beta1.GroupVersion.WithKind("FloatingIPSet")

// SetOf returns the name of the Set that a FloatingIP or an Associate belongs
// to, or "", and its owner reference to that Set, which a restore may drop.
func SetOf(child metav1.Object) (name string, ref *metav1.OwnerReference) {
	if ref := metav1.GetControllerOfNoCopy(child); ref != nil {
		if ref.Kind != setKind.Kind || !strings.HasPrefix(ref.APIVersion, setKind.Group+"/") {
			return "", nil
		}
		return ref.Name, ref
	}
	return child.GetAnnotations()[v1beta1.SetKey], nil
}

// childName derives a name from a Set and a node. Later attempts are for when
// that name is taken, as by an address that has passed to another node.
func childName(set, node string, attempt int) string {
	suffix := "-" + digest(fmt.Sprint(set, "/", node, "/", attempt))[:8]
	name := set + "-" + node
	return strings.TrimRight(name[:min(len(name), maxName-len(suffix))], ".-") + suffix
}

// A Child is a kind that a Set owns.
type Child[T any] interface {
	*v1beta1.FloatingIP | *v1beta1.FloatingIPAssociate
	metav1.Object
	DeepCopy() T
}

// A Change creates a child if Old is nil, deletes it if New is nil, and
// otherwise updates it.
type Change[T Child[T]] struct{ Old, New T }

// owned returns a copy of a child that belongs to the Set.
func owned[T Child[T]](set *v1beta1.FloatingIPSet, child T) T {
	child = child.DeepCopy()
	meta := metav1.ObjectMeta{Labels: child.GetLabels(), Annotations: child.GetAnnotations()}
	metav1.SetMetaDataLabel(&meta, v1beta1.SetKey, ShortName(set.Name))
	metav1.SetMetaDataAnnotation(&meta, v1beta1.SetKey, set.Name)
	child.SetLabels(meta.Labels)
	child.SetAnnotations(meta.Annotations)
	if _, ref := SetOf(child); ref == nil {
		child.SetOwnerReferences(append(child.GetOwnerReferences(), *metav1.NewControllerRef(set, setKind)))
	}
	return child
}

// isOwned reports whether owned would change nothing.
func isOwned(set *v1beta1.FloatingIPSet, child metav1.Object) bool {
	_, ref := SetOf(child)
	return ref != nil && ref.UID == set.UID &&
		child.GetAnnotations()[v1beta1.SetKey] == set.Name && child.GetLabels()[v1beta1.SetKey] == ShortName(set.Name)
}

// Older compares resources for [slices.SortFunc]: the oldest first, then by name.
// Of two that want the same thing, the first gets it.
func Older[T metav1.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// peerName is how openstack-fip-controller names the FloatingIPs of a Set.
var peerName = regexp.MustCompile(`^floatingip-[a-z0-9]{5}$`)

// takeOver plans the adoption of what openstack-fip-controller made for the
// Set: for each node in the status, an Associate of that name and its FloatingIP.
func (p *setPlanner) takeOver() {
	free := func(child metav1.Object) bool {
		set, _ := SetOf(child)
		return child.GetDeletionTimestamp() == nil && (isOwned(p.Set, child) || set == "" && metav1.GetControllerOfNoCopy(child) == nil)
	}
	for _, node := range slices.Compact(slices.Sorted(slices.Values(p.Set.Status.Nodes))) {
		associate := p.associates[node]
		if associate == nil || !free(associate) || associate.Spec.Node != node || !peerName.MatchString(associate.Spec.FloatingIP) {
			continue
		}
		// An Associate whose FloatingIP was deleted by hand is adopted, to be replaced.
		switch fip := p.floatingIPs[associate.Spec.FloatingIP]; {
		case fip == nil || fip.DeletionTimestamp != nil || isOwned(p.Set, fip):
		case fip.Spec.Address != "" || !free(fip) || p.heir(node, fip).Name != p.Set.Name:
			continue
		default:
			p.keep(fip, node)
		}
		if adopted := owned(p.Set, associate); !equality.Semantic.DeepEqual(associate, adopted) {
			p.plan.Associates = append(p.plan.Associates, Change[*v1beta1.FloatingIPAssociate]{associate, adopted})
		}
	}
}

// heir says which Set gets a FloatingIP, because that controller lets several
// share one: the oldest with its network, or else the oldest.
func (p *setPlanner) heir(node string, fip *v1beta1.FloatingIP) *v1beta1.FloatingIPSet {
	heir := p.Set
	for i := range p.Sets {
		other := &p.Sets[i]
		if other.Name == p.Set.Name || other.Status.ObservedGeneration != 0 || !slices.Contains(other.Status.Nodes, node) {
			continue
		}
		fits, heirFits := sameName(other.Spec.Network, fip.Spec.Network), sameName(heir.Spec.Network, fip.Spec.Network)
		if fits && !heirFits || fits == heirFits && Older(other, heir) < 0 {
			heir = other
		}
	}
	return heir
}
