package inventory

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/internal/usage"
)

var egressSources = []source{
	from(v1alpha1.GroupVersion, "EgressIPAM", "egressipams", clusterWide, func(inv *Inventory, ref Ref, o *v1alpha1.EgressIPAM) {
		inv.check(ref, o, o.Status.Conditions)
		for _, c := range o.Status.CIDRs {
			inv.hold(ref, "pool", c.CIDR)
		}
		for _, p := range o.Status.Problems {
			inv.NotReady = append(inv.NotReady, Trouble{Ref{Kind: "Namespace", Name: p.Namespace}, p.Reason, p.Message})
		}
		if more := o.Status.Summary.Problems - int64(len(o.Status.Problems)); more > 0 {
			inv.NotReady = append(inv.NotReady, Trouble{ref, "MoreProblems", fmt.Sprint(more, " more namespaces are not fully served; see their events")})
		}
	}),
	from(corev1.SchemeGroupVersion, "Namespace", "namespaces", clusterWide, func(inv *Inventory, ref Ref, o *corev1.Namespace) {
		pool := strings.ToLower(strings.TrimSpace(o.Annotations[egress.NamespaceAnnotation]))
		if pool != "" && !inv.unread["EgressIPAM"] && !slices.ContainsFunc(all[v1alpha1.EgressIPAM](inv), func(o v1alpha1.EgressIPAM) bool { return o.Name == pool }) {
			inv.NotReady = append(inv.NotReady, Trouble{ref, egress.ReasonPoolNotFound, fmt.Sprintf("there is no EgressIPAM %q", pool)})
		}
		addrs, _ := egress.ParseAddresses(o.Annotations[egress.NamespaceAssociationAnnotation]) // its pool reports a bad one
		for _, addr := range addrs {
			inv.hold(ref, "egress address in its annotation", addr.String())
		}
	}),
}

func egressPools(inv *Inventory) []usage.Pool { return usage.Egress(all[v1alpha1.EgressIPAM](inv)) }
