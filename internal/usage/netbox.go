package usage

import (
	"cmp"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// A parent has either addresses or prefixes claimed from it. NetBox counts the
// two apart, as an address may lie within a child prefix.
type parent struct {
	prefix   netip.Prefix
	vrf      string
	prefixes bool
}

// NetBox returns what claims hold of each parent prefix. NetBox may have more in it.
func NetBox(addresses []v1.IpAddressClaim, prefixes []v1.PrefixClaim, ranges []v1.IpRangeClaim) (pools []Pool) {
	used := map[parent]*big.Int{}
	add := func(claim metav1.Object, from string, isPrefix bool, value string) {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(from))
		if err != nil {
			return
		}
		p := parent{prefix.Masked(), strings.TrimSpace(claim.GetAnnotations()[netbox.VRFAnnotationName]), isPrefix}
		if used[p] == nil {
			used[p] = new(big.Int)
		}
		used[p].Add(used[p], ipam.Size(Span(value)))
	}
	for i := range addresses {
		c := &addresses[i]
		add(c, c.Spec.ParentPrefix, false, Host(c.Status.IpAddress))
	}
	for i := range prefixes {
		c := &prefixes[i]
		add(c, cmp.Or(c.Spec.ParentPrefix, c.Status.SelectedParentPrefix), true, c.Status.Prefix)
	}
	for i := range ranges {
		c := &ranges[i]
		add(c, c.Spec.ParentPrefix, false, Host(c.Status.StartAddress)+"-"+Host(c.Status.EndAddress))
	}
	for p, n := range used {
		pools = append(pools, p.pool(n))
	}
	slices.SortFunc(pools, func(a, b Pool) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Of, b.Of))
	})
	return pools
}

func (p parent) pool(used *big.Int) Pool {
	of, size := "claimed addresses", ipam.Size(ipam.Hosts(p.prefix))
	// NetBox hands out the first and last address too, if the parent is marked as a pool.
	if p.prefixes || used.Cmp(size) > 0 {
		size = ipam.Size(netipx.RangeOfPrefix(p.prefix))
	}
	if p.prefixes {
		of = "claimed prefixes"
	}
	if p.vrf != "" {
		of += " in VRF " + p.vrf
	}
	return Pool{Kind: "ParentPrefix", Name: p.prefix.String(), Of: of, Used: used, Size: size}
}
