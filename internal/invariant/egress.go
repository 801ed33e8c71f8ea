package invariant

import (
	"context"
	"errors"
	"slices"
	"strings"

	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
)

// EgressRules say that no address is published for two namespaces, or placed on
// two nodes.
func EgressRules() []Rule {
	return []Rule{
		exclusive(&ocpnetv1.HostSubnetList{}, func(h *ocpnetv1.HostSubnet) []Holding { return holdings(h.Name, h.EgressIPs...) }),
		exclusive(&ocpnetv1.NetNamespaceList{}, func(n *ocpnetv1.NetNamespace) []Holding { return holdings(n.Name, n.EgressIPs...) }),
		exclusive(&ovnkube.EgressIPList{}, func(e *ovnkube.EgressIP) []Holding { return holdings(e.Name, e.Spec.EgressIPs...) }),
	}
}

// Egress checks that the plugin's objects have the addresses in the namespaces'
// annotations and no others, and that with OpenShiftSDN, in explicit mode, the
// nodes carry just these. It passes over the namespaces and EgressIPs named in
// except.
func Egress(ctx context.Context, c client.Reader, except ...string) error {
	var (
		namespaces    corev1.NamespaceList
		netNamespaces ocpnetv1.NetNamespaceList
		hostSubnets   ocpnetv1.HostSubnetList
		egressIPs     ovnkube.EgressIPList
	)
	if err := list(ctx, c, "", &namespaces, &netNamespaces, &hostSubnets, &egressIPs); err != nil {
		return err
	}
	var want, published, toCarry, carried []Holding
	for _, ns := range namespaces.Items {
		want = append(want, holdings(ns.Name, strings.Split(ns.Annotations[egress.NamespaceAssociationAnnotation], ",")...)...)
	}
	for _, e := range egressIPs.Items {
		published = append(published, holdings(strings.TrimPrefix(e.Name, "egressip-"), e.Spec.EgressIPs...)...)
	}
	for _, n := range netNamespaces.Items {
		published = append(published, holdings(n.Name, n.EgressIPs...)...)
		toCarry = append(toCarry, holdings("a namespace", n.EgressIPs...)...)
	}
	for _, h := range hostSubnets.Items {
		carried = append(carried, holdings("a namespace", h.EgressIPs...)...)
	}
	excepted := func(h Holding) bool { return slices.Contains(except, h.Owner) }
	err := errors.Join(Disjoint(published), Match("a HostSubnet", toCarry, carried))
	return errors.Join(err, Match("the plugin", slices.DeleteFunc(want, excepted), slices.DeleteFunc(published, excepted)))
}
