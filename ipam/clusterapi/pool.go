// Package clusterapi makes the decisions of a Cluster API IPAM provider, and
// needs no Kubernetes client.
//
// [ParsePool] reads a pool's spec. A [Book] knows who holds which address, and
// chooses for in-cluster pools. A [Source] has NetBox choose for the others.
package clusterapi

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/types"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// A Name is that of a claim, and of its IPAddress.
type Name = types.NamespacedName

// A PoolKey names an IPPool or, without a namespace, a GlobalIPPool. The zero
// value stands for any pool of another provider.
type PoolKey types.NamespacedName

// Kind returns the pool's kind.
func (k PoolKey) Kind() string {
	if k.Namespace == "" {
		return v1alpha1.GlobalIPPoolKind
	}
	return v1alpha1.IPPoolKind
}

// String returns the kind and name, as in "IPPool default/lan".
func (k PoolKey) String() string {
	return k.Kind() + " " + strings.TrimPrefix(k.Namespace+"/"+k.Name, "/")
}

// A Pool is a parsed spec. It must not be changed.
type Pool struct {
	Key PoolKey
	// Err names the field that makes the spec invalid. Such a pool hands out
	// nothing, but what it has handed out stays in its network.
	Err        error
	Bits       int
	Gateway    netip.Addr // zero if there is none
	ReuseDelay time.Duration
	// NetBox is nil for an in-cluster pool.
	NetBox *v1alpha1.NetBoxSource
	// Network is the spec's, in lower case.
	Network string

	parent netip.Prefix
	// all has every address of the pool, and open those that are not fixed.
	all, open *netipx.IPSet
	fixed     map[Name]netip.Addr
}

// ParsePool reads a spec. It always returns a pool; see [Pool.Err].
func ParsePool(key PoolKey, spec v1alpha1.PoolSpec) *Pool {
	p := &Pool{Key: key, Bits: int(spec.Prefix), NetBox: spec.NetBox.DeepCopy(), Network: plain(spec.Network)}
	if spec.ReuseDelay != nil {
		p.ReuseDelay = spec.ReuseDelay.Duration
	}
	if p.Err = p.parse(spec); p.Err != nil {
		p.all, p.open, p.fixed = &netipx.IPSet{}, &netipx.IPSet{}, nil
	}
	return p
}

// Contains reports whether addr is one of the pool's, fixed or not.
func (p *Pool) Contains(addr netip.Addr) bool { return p.all.Contains(addr) }

// Overlaps reports whether two in-cluster pools could choose the same address in
// one network. They must then share a [Book].
func (p *Pool) Overlaps(other *Pool) bool {
	return p.NetBox == nil && other.NetBox == nil && p.Network == other.Network && p.open.Overlaps(other.open)
}

// Offers reports whether a new claim of this name could get addr, were it free.
func (p *Pool) Offers(name Name, addr netip.Addr) bool {
	if fixed, ok := p.fixed[name]; ok {
		return addr == fixed
	}
	return p.open.Contains(addr)
}

func (p *Pool) parse(spec v1alpha1.PoolSpec) error {
	listed, field, err := p.listed(spec)
	if err != nil {
		return err
	}
	ranges := listed.Ranges()
	first, last := ranges[0].From(), ranges[len(ranges)-1].To()
	subnet, err := first.Prefix(p.Bits)
	switch {
	case first.BitLen() != last.BitLen():
		return fmt.Errorf("%s has both IPv4 and IPv6; make a pool for each", field)
	case err != nil || p.Bits == 0:
		return fmt.Errorf("spec.prefix is %d, but must be from 1 to %d for %s", p.Bits, first.BitLen(), first)
	case subnet.IsSingleIP(): // routed to each machine, so no subnet binds them
		subnet = netip.PrefixFrom(first, 0).Masked()
	case !subnet.Contains(last):
		return fmt.Errorf("%s reaches from %s to %s, which is not one subnet of spec.prefix %d; correct either, or make a pool for each subnet", field, first, last, p.Bits)
	}
	if strings.TrimSpace(spec.Gateway) != "" {
		if p.Gateway, err = parseAddr(spec.Gateway); err != nil {
			return fmt.Errorf("spec.gateway: %w", err)
		}
		if p.Gateway.Is4() != first.Is4() || !subnet.Contains(p.Gateway) && !p.Gateway.IsLinkLocalUnicast() {
			return fmt.Errorf("spec.gateway %s is not in the subnet %s; correct it or spec.prefix", p.Gateway, subnet)
		}
	}
	excluded, err := ipam.ParseSet(spec.ExcludedAddresses...)
	if err != nil {
		return fmt.Errorf("spec.excludedAddresses: %w", err)
	}

	var b netipx.IPSetBuilder
	b.AddRange(ipam.Hosts(subnet))
	b.RemoveSet(excluded)
	if p.Gateway.IsValid() {
		b.Remove(p.Gateway)
	}
	if p.NetBox != nil {
		b.Intersect(listed)
	}
	allowed := setOf(&b)
	fixed, err := p.parseFixed(spec.FixedAddresses, allowed)
	if err != nil {
		return err
	}
	b.Intersect(listed)
	b.AddSet(fixed)
	p.all = setOf(&b)
	b.RemoveSet(fixed)
	if p.open = setOf(&b); len(p.all.Ranges()) == 0 {
		return fmt.Errorf("%s leaves no address beside the excluded ones, the gateway, and the network and broadcast address", field)
	}
	return nil
}

// listed returns the addresses that the spec names, and their field.
func (p *Pool) listed(spec v1alpha1.PoolSpec) (set *netipx.IPSet, field string, err error) {
	field, entries := "spec.addresses", spec.Addresses
	switch {
	case (len(entries) == 0) == (p.NetBox == nil):
		return nil, "", errors.New("set either spec.addresses or spec.netbox")
	case p.NetBox != nil && len(spec.ExcludedAddresses) > 0:
		return nil, "", errors.New("NetBox chooses the addresses of this pool, so it cannot have spec.excludedAddresses; record them in NetBox")
	case p.NetBox != nil && strings.TrimSpace(p.NetBox.Instance) == "":
		return nil, "", errors.New("spec.netbox.instance is blank; give a name that no other management cluster on this NetBox uses")
	case p.NetBox != nil:
		field, entries = "spec.netbox.prefix", []string{p.NetBox.Prefix}
	}
	if set, err = ipam.ParseSet(entries...); err != nil {
		return nil, "", fmt.Errorf("%s: %w", field, err)
	}
	if p.NetBox != nil {
		if !strings.Contains(p.NetBox.Prefix, "/") {
			return nil, "", fmt.Errorf("%s is %q, but must be a CIDR such as 192.0.2.0/24", field, p.NetBox.Prefix)
		}
		p.parent = set.Prefixes()[0]
	}
	return set, field, nil
}

// parseAddr reads one address as people type it.
func parseAddr(text string) (netip.Addr, error) {
	set, err := ipam.ParseSet(text)
	if err != nil {
		return netip.Addr{}, errors.Unwrap(err) // without the number of the entry
	}
	r := set.Ranges()[0]
	if r.From() != r.To() {
		return netip.Addr{}, fmt.Errorf("%q must be one address, without a prefix length", text)
	}
	return r.From(), nil
}

func plain(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

func setOf(b *netipx.IPSetBuilder) *netipx.IPSet {
	set, _ := b.IPSet() // only valid addresses go in
	return set
}
