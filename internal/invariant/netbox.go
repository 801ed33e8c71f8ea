package invariant

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// NetBoxRules say that no two claims of a kind overlap, and that none changes
// its value.
func NetBoxRules(namespace string) []Rule {
	return []Rule{
		lasting(&v1.IpAddressClaimList{}, func(c *v1.IpAddressClaim) []string { return []string{c.Status.IpAddress} }, namespace),
		lasting(&v1.PrefixClaimList{}, func(c *v1.PrefixClaim) []string { return []string{c.Status.Prefix} }, namespace),
		lasting(&v1.IpRangeClaimList{}, func(c *v1.IpRangeClaim) []string { return []string{c.Status.IpRangeDotDecimal} }, namespace),
	}
}

// NetBox checks that NetBox has one object for each claim and each given value
// of a namespace and no other, that none overlap, and that no child has
// outlived its claim.
func NetBox(ctx context.Context, c client.Reader, sim *netboxtest.Server, namespace string) error {
	var (
		addressClaims v1.IpAddressClaimList
		prefixClaims  v1.PrefixClaimList
		rangeClaims   v1.IpRangeClaimList
		addresses     v1.IpAddressList
		prefixes      v1.PrefixList
		ranges        v1.IpRangeList
	)
	err := list(ctx, c, namespace, &addressClaims, &prefixClaims, &rangeClaims, &addresses, &prefixes, &ranges)
	if err != nil {
		return err
	}
	claimed, children, want := map[netbox.Kind][]Holding{}, map[netbox.Kind][]Holding{}, map[netbox.Kind][]Holding{}
	claim := func(kind netbox.Kind, obj client.Object, value string) {
		claimed[kind] = append(claimed[kind], inNetBox(kind, nameOf(obj), value))
	}
	resource := func(kind netbox.Kind, obj client.Object, value string) {
		h := inNetBox(kind, nameOf(obj), value)
		if want[kind] = append(want[kind], h); len(obj.GetOwnerReferences()) > 0 {
			children[kind] = append(children[kind], h)
		}
	}
	for _, o := range addressClaims.Items {
		claim(netbox.Address, &o, o.Status.IpAddress)
	}
	for _, o := range prefixClaims.Items {
		claim(netbox.Prefix, &o, o.Status.Prefix)
	}
	for _, o := range rangeClaims.Items {
		claim(netbox.Range, &o, o.Status.IpRange)
	}
	for _, o := range addresses.Items {
		resource(netbox.Address, &o, o.Spec.IpAddress)
	}
	for _, o := range prefixes.Items {
		resource(netbox.Prefix, &o, o.Spec.Prefix)
	}
	for _, o := range ranges.Items {
		resource(netbox.Range, &o, o.Spec.StartAddress+"-"+o.Spec.EndAddress)
	}
	for _, kind := range []netbox.Kind{netbox.Address, netbox.Prefix, netbox.Range} {
		err = errors.Join(err, Match("the cluster", claimed[kind], children[kind]), Match("NetBox", want[kind], recorded(sim, kind, namespace)))
	}
	// As in NetBox, addresses and prefixes take no notice of each other.
	return errors.Join(err, Disjoint(want[netbox.Prefix]), Disjoint(append(want[netbox.Address], want[netbox.Range]...)))
}

var masks = regexp.MustCompile(`/\d+`)

func inNetBox(kind netbox.Kind, owner, value string) Holding {
	if kind != netbox.Prefix {
		value = masks.ReplaceAllString(value, "")
	}
	return Holding{owner, value}
}

// recorded returns the objects whose description names an owner in the namespace.
func recorded(sim *netboxtest.Server, kind netbox.Kind, namespace string) (all []Holding) {
	for _, o := range sim.Objects(kind) {
		if owner, _, _ := strings.Cut(o.Description, " //"); strings.HasPrefix(owner, namespace+"/") {
			all = append(all, inNetBox(kind, owner, o.Value))
		}
	}
	return all
}
