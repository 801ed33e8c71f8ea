package ovnctrl

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// A holding is the prefixes or uplink addresses that a resource has been given.
// They are recorded twice, in its status and in its rows, so that either can be
// lost.
type holding struct {
	uid      types.UID
	parent   ovn.ID
	prefixes []netip.Prefix
}

func holdingInStatus(obj object) holding {
	var p parser
	h := holding{uid: obj.GetUID()}
	switch o := obj.(type) {
	case *v1.Subnet:
		h.parent, h.prefixes = parentOf(o), p.prefixes("", o.Status.CIDRs)
	case *v1.VPC:
		h.parent = ref(ovn.KindUnderlayNetwork, o.Status.UplinkNetwork)
		for _, addr := range p.addrs("", o.Status.UplinkAddresses) {
			h.prefixes = append(h.prefixes, netip.PrefixFrom(addr, addr.BitLen()))
		}
	}
	return h
}

// holding prefers this process's memory, since the cache lags behind a status.
func (e *env) holding(obj object) holding {
	if h, ok := e.given.Load(idOf(obj)); ok && h.(holding).uid == obj.GetUID() {
		return h.(holding)
	}
	return holdingInStatus(obj)
}

// staleIn reports whether the uplink was given other addresses only because its
// underlay network's rows are older than its spec, as after a restore.
func (h holding) staleIn(parent object, given []netip.Addr) bool {
	underlay, ok := parent.(*v1.UnderlayNetwork)
	if !ok || h.parent != idOf(underlay) {
		return false
	}
	cidrs := new(parser).prefixes("", underlay.Spec.CIDRs)
	outside := func(addr netip.Addr) bool {
		return !slices.ContainsFunc(cidrs, func(cidr netip.Prefix) bool { return cidr.Contains(addr) })
	}
	return !refused(underlay) && len(h.prefixes) > 0 && slices.ContainsFunc(given, outside) &&
		!slices.ContainsFunc(h.prefixes, func(single netip.Prefix) bool { return outside(single.Addr()) })
}

// claims returns what the specs and statuses have in a VPC or underlay network,
// the oldest resource first.
func (e *env) claims(parent ovn.ID) ([]ovn.Claim, error) {
	ctx, cancel := context.WithTimeout(context.Background(), controllers.PollInterval)
	defer cancel()
	target, err := e.get(ctx, e.client, parent)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	referrers, err := e.referrers(ctx, parent)
	slices.SortFunc(referrers, func(a, b object) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
			cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	claims := make([]ovn.Claim, len(referrers))
	for i, obj := range referrers {
		claims[i] = ovn.Claim{Owner: idOf(obj), Parent: parent}
		if h := e.holding(obj); h.parent == parent {
			claims[i].Held = h.prefixes
		}
		// A resource that can never be served keeps nothing from the others.
		if !conditions.IsReady(obj) && parentOf(obj) == parent && admits(target, obj) {
			if r, err := parse(obj, holding{}); err == nil {
				claims[i].Asked = r.Claim().Asked
			}
		}
	}
	return claims, err
}
