package egress

import (
	"net/netip"
	"slices"
	"strings"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

// A publication is the object that tells the plugin a namespace's addresses.
type publication struct {
	netNamespace *ocpnetv1.NetNamespace
	egressIP     *ovnkube.EgressIP
	public       []netip.Addr
	// marked says that it has our label, and foreign that it only has the name.
	marked, foreign bool
}

func (p *Planner) publicationKind() string {
	if p.sdn() {
		return "NetNamespace"
	}
	return "EgressIP"
}

func (p *Planner) publicationName(n *namespace) string {
	if p.sdn() {
		return n.name
	}
	return EgressIPName(n.name)
}

func (p *Planner) observeNetNamespace(name string, obj *ocpnetv1.NetNamespace) {
	n := p.namespace(name)
	if !sameVersion(n.netNamespace, obj) {
		p.tie(publishing, name, nil)
	}
	if n.publication = (publication{netNamespace: obj}); obj != nil {
		n.public, n.marked = parseAll(obj.EgressIPs), obj.Labels[OwnerLabel] == name
	}
	p.tie(published, name, n.public)
	p.reroute(n, nil)
}

func (p *Planner) observeEgressIP(name string, obj *ovnkube.EgressIP) {
	var addrs []netip.Addr
	if obj != nil {
		addrs = parseAll(obj.Spec.EgressIPs)
	}
	p.tie(published, name, addrs)
	name, ok := strings.CutPrefix(name, egressIPPrefix)
	if !ok {
		return
	}
	n := p.namespace(name)
	if !sameVersion(n.egressIP, obj) {
		p.tie(publishing, name, nil)
	}
	if n.publication = (publication{egressIP: obj}); obj != nil {
		n.marked = obj.Labels[OwnerLabel] == name
		if n.foreign = !n.marked && !equality.Semantic.DeepEqual(obj.Spec, egressIPSpec(name, obj.Spec.EgressIPs)); !n.foreign {
			n.public = addrs
		}
	}
	p.reroute(n, nil)
}

// reroute keeps an address routed while it is published, and adds granted ones.
func (p *Planner) reroute(n *namespace, granted []netip.Addr) {
	p.tie(routed, n.name, filter(n.public, among(granted, p.book.addrs(routed, n.name))))
}

func egressIPSpec(namespace string, addrs []string) ovnkube.EgressIPSpec {
	return ovnkube.EgressIPSpec{
		EgressIPs:         addrs,
		NamespaceSelector: metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
	}
}

// namespaceWrite records addresses in the annotation before it publishes them.
func (p *Planner) namespaceWrite(n *namespace) *Write {
	switch {
	case n.rewrite && n.served && !n.marked && slices.ContainsFunc(n.public, not(among(n.record))):
		// Once the annotation has lost them, only the mark will show whose they are.
		return p.publish(n, n.public)
	case n.rewrite:
		return p.annotate(n, join(n.record))
	case len(p.book.addrs(annotating, n.name)) > 0:
		// An earlier write is in doubt. Any other settles that.
		return newWrite(tie{annotating, n.name}, n.object, n.object.DeepCopy(), "Namespace %s: confirm", n.name)
	case n.served || len(p.book.addrs(publishing, n.name)) > 0:
		return p.republish(n)
	}
	return nil
}

// doubt keeps addresses taken while a write with them may land.
func (p *Planner) doubt(r role, name string, addrs []netip.Addr) tie {
	old := p.book.addrs(r, name)
	p.tie(r, name, append(slices.Clip(old), filter(addrs, func(a netip.Addr) bool { return !p.book.has(a, tie{r, name}) })...))
	return tie{r, name}
}

func (p *Planner) annotate(n *namespace, value string) *Write {
	obj := n.object.DeepCopy()
	if value == "" {
		delete(obj.Annotations, NamespaceAssociationAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&obj.ObjectMeta, NamespaceAssociationAnnotation, value)
	}
	return newWrite(p.doubt(annotating, n.name, n.addrs), n.object, obj,
		"Namespace %s: egressips %q -> %q", n.name, n.object.Annotations[NamespaceAssociationAnnotation], value)
}

// republish returns nil if the publication is right, or cannot be written yet.
func (p *Planner) republish(n *namespace) *Write {
	doubted := p.book.addrs(publishing, n.name)
	switch {
	case p.sdn():
		// A NetNamespace of egressip-ipam-operator's does without the mark.
		pool := p.pools[n.pool]
		markIsRight := n.marked == (len(n.addrs) > 0) || !n.marked && (pool == nil || pool.takenOver)
		if n.netNamespace == nil || len(doubted) == 0 && markIsRight &&
			slices.Equal(GetNetNamespaceEgressIPsAsStrings(n.netNamespace.EgressIPs), texts(n.addrs)) {
			return nil
		}
	case n.foreign:
		return nil
	case n.egressIP != nil:
		if len(doubted) == 0 && n.marked && len(n.addrs) > 0 && equality.Semantic.DeepEqual(n.egressIP.Spec, egressIPSpec(n.name, texts(n.addrs))) {
			return nil
		}
	case len(n.addrs) == 0 && len(doubted) > 0:
		// It may have been created. Make sure of that, and then delete it.
		return p.publish(n, doubted)
	case len(n.addrs) == 0:
		return nil
	case p.pools[n.pool] != nil && p.pools[n.pool].labelling:
		// OVN-Kubernetes would put everything on the first node with the label.
		p.gated[n] = true
		return nil
	}
	return p.publish(n, n.addrs)
}

func (p *Planner) publish(n *namespace, addrs []netip.Addr) *Write {
	w := newWrite(p.doubt(publishing, n.name, addrs), nil, nil,
		"%s %s: egressIPs %v -> %v", p.publicationKind(), p.publicationName(n), n.public, addrs)
	if slices.Equal(n.public, addrs) && len(addrs) > 0 {
		w.summary = p.publicationKind() + " " + p.publicationName(n) + ": claim with label " + OwnerLabel
	}
	switch {
	case p.sdn():
		obj := n.netNamespace.DeepCopy()
		obj.EgressIPs = GetNetNamespaceEgressIPs(texts(addrs))
		if metav1.SetMetaDataLabel(&obj.ObjectMeta, OwnerLabel, n.name); len(addrs) == 0 {
			delete(obj.Labels, OwnerLabel)
		}
		w.Old, w.New = n.netNamespace, obj
	case len(addrs) == 0:
		w.Old = n.egressIP
	default:
		obj := &ovnkube.EgressIP{ObjectMeta: metav1.ObjectMeta{Name: EgressIPName(n.name)}}
		if n.egressIP != nil {
			w.Old, obj = n.egressIP, n.egressIP.DeepCopy()
		}
		metav1.SetMetaDataLabel(&obj.ObjectMeta, OwnerLabel, n.name)
		obj.Spec, w.New = egressIPSpec(n.name, texts(addrs)), obj
	}
	return w
}
