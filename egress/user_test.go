package egress_test

import (
	"slices"
	"strings"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// What users do to a world, and see of it.

// pool sets a pool's spec. Each entry is CIDR=zone, and may go on with reserved addresses.
func (w *world) pool(name string, entries ...string) {
	pool := &v1alpha1.EgressIPAM{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if old := get[*v1alpha1.EgressIPAM](w, name); old != nil {
		pool = old.DeepCopy()
	}
	pool.Spec = v1alpha1.EgressIPAMSpec{TopologyLabel: "zone", NodeSelector: metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "excluded", Operator: metav1.LabelSelectorOpDoesNotExist}},
	}}
	for _, entry := range entries {
		cidr, rest, _ := strings.Cut(entry, "=")
		if len(cidr) == 1 {
			cidr += "0/24"
		}
		fields := strings.Split(long(rest), " ")
		pool.Spec.CIDRAssignments = append(pool.Spec.CIDRAssignments, v1alpha1.CIDRAssignment{CIDR: long(cidr), LabelValue: fields[0], ReservedIPs: fields[1:]})
	}
	w.put(pool)
}

func (w *world) deletePool(name string) {
	edit(w, name, func(p *v1alpha1.EgressIPAM) { p.DeletionTimestamp = new(metav1.Now()) })
}

// node adds a Ready node whose zone is the first letter of its name.
func (w *world) node(name, hostIP string) {
	w.put(&corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": name[:1]}},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: long(hostIP)}},
		},
	})
	if w.platform.Plugin == egress.OpenShiftSDN {
		w.put(&ocpnetv1.HostSubnet{ObjectMeta: metav1.ObjectMeta{Name: name}, HostIP: long(hostIP)})
	}
}

func (w *world) ready(name string, status corev1.ConditionStatus) {
	edit(w, name, func(n *corev1.Node) { n.Status.Conditions[0].Status = status })
}

func (w *world) label(name, key, value string) {
	edit(w, name, func(n *corev1.Node) { n.Labels[key] = value })
}

// join opts a namespace in, creating it if need be, and may pin addresses.
func (w *world) join(name, pool string, pin ...string) {
	w.annotate(name, egress.NamespaceAnnotation, pool)
	for _, value := range pin {
		w.pin(name, value)
	}
}

func (w *world) pin(name, value string) {
	w.annotate(name, egress.NamespaceAssociationAnnotation, long(value))
}

func (w *world) annotate(name, key, value string) {
	if get[*corev1.Namespace](w, name) == nil {
		w.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		if w.platform.Plugin == egress.OpenShiftSDN && get[*ocpnetv1.NetNamespace](w, name) == nil {
			w.publish(name, "")
		}
	}
	edit(w, name, func(ns *corev1.Namespace) { metav1.SetMetaDataAnnotation(&ns.ObjectMeta, key, value) })
}

func (w *world) unannotate(name string, keys ...string) {
	edit(w, name, func(ns *corev1.Namespace) {
		for _, key := range keys {
			delete(ns.Annotations, key)
		}
	})
}

func (w *world) deleteNamespace(name string) {
	w.remove("Namespace", name)
	w.remove("NetNamespace", name)
}

func list(addrs string) []string {
	return strings.FieldsFunc(long(addrs), func(r rune) bool { return r == ',' })
}

// publish sets addresses without our mark, as a person, the peer or OpenShift's
// migration does.
func (w *world) publish(name, addrs string) {
	if w.platform.Plugin == egress.OpenShiftSDN {
		w.put(&ocpnetv1.NetNamespace{ObjectMeta: metav1.ObjectMeta{Name: name}, EgressIPs: egress.GetNetNamespaceEgressIPs(list(addrs))})
		return
	}
	w.put(&ovnkube.EgressIP{ObjectMeta: metav1.ObjectMeta{Name: egress.EgressIPName(name)}, Spec: ovnkube.EgressIPSpec{
		EgressIPs: list(addrs), NamespaceSelector: metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: name}},
	}})
}

// carry adds addresses and CIDRs to a HostSubnet, without our mark.
func (w *world) carry(node, addrs string, cidrs ...string) {
	if w.platform.Plugin != egress.OpenShiftSDN {
		return
	}
	edit(w, node, func(h *ocpnetv1.HostSubnet) {
		h.EgressIPs = append(h.EgressIPs, egress.GetHostHostSubnetEgressIPs(list(addrs))...)
		h.EgressCIDRs = append(h.EgressCIDRs, egress.GetHostSubnetCIDRs(list(strings.Join(cidrs, ",")))...)
	})
}

func (w *world) published(name string) []string {
	if n := get[*ocpnetv1.NetNamespace](w, name); n != nil {
		return egress.GetNetNamespaceEgressIPsAsStrings(n.EgressIPs)
	}
	if e := get[*ovnkube.EgressIP](w, egress.EgressIPName(name)); e != nil {
		return e.Spec.EgressIPs
	}
	return nil
}

// namespaces shows each as name=annotation, with /published if that differs and
// !reason for a problem that the plugin will not end.
func (w *world) namespaces() string {
	var shown []string
	for _, ns := range all[*corev1.Namespace](w) {
		value := ns.Annotations[egress.NamespaceAssociationAnnotation]
		text := ns.Name + "=" + value
		if published := strings.Join(w.published(ns.Name), ","); published != value {
			text += "/" + published
		}
		if p, ok := w.planner.Problem(ns.Name); ok && !p.Passing {
			text += "!" + p.Reason
		}
		shown = append(shown, text)
	}
	return short(strings.Join(shown, " "))
}

// nodes shows the HostSubnets that have entries, or the nodes with the label.
func (w *world) nodes() string {
	var shown []string
	for _, h := range all[*ocpnetv1.HostSubnet](w) {
		addrs := slices.Sorted(slices.Values(egress.GetHostHostSubnetEgressIPsAsStrings(h.EgressIPs)))
		if entries := append(egress.GetHostSubnetCIDRsAsStrings(h.EgressCIDRs), addrs...); len(entries) > 0 {
			shown = append(shown, h.Name+"="+strings.Join(entries, ","))
		}
	}
	for _, n := range all[*corev1.Node](w) {
		if _, ok := n.Labels[egress.AssignableLabel]; ok {
			shown = append(shown, n.Name)
		}
	}
	return short(strings.Join(shown, " "))
}
