package clusterapi

import (
	"fmt"
	"net/netip"

	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
)

// parseFixed fills p.fixed, and returns its addresses.
func (p *Pool) parseFixed(entries []v1alpha1.FixedAddress, allowed *netipx.IPSet) (*netipx.IPSet, error) {
	var b netipx.IPSetBuilder
	owners := make(map[netip.Addr]Name, len(entries))
	p.fixed = make(map[Name]netip.Addr, len(entries))
	for i, entry := range entries {
		name, addr, err := p.parseEntry(entry)
		switch {
		case err != nil:
		case !allowed.Contains(addr):
			err = fmt.Errorf("%s is outside the pool's subnet or NetBox prefix, is excluded, or is the gateway, network or broadcast address", addr)
		case p.fixed[name].IsValid():
			err = fmt.Errorf("claim %s already has %s; remove one entry", name, p.fixed[name])
		case owners[addr] != Name{}:
			err = fmt.Errorf("%s is already fixed for claim %s; remove one entry", addr, owners[addr])
		}
		if err != nil {
			return nil, fmt.Errorf("spec.fixedAddresses[%d]: %w", i, err)
		}
		p.fixed[name], owners[addr] = addr, name
		b.Add(addr)
	}
	return setOf(&b), nil
}

func (p *Pool) parseEntry(entry v1alpha1.FixedAddress) (Name, netip.Addr, error) {
	name := Name{Namespace: plain(entry.Namespace), Name: plain(entry.ClaimName)}
	if name.Namespace == "" {
		name.Namespace = p.Key.Namespace
	}
	addr, err := parseAddr(entry.Address)
	switch {
	case len(validation.IsDNS1123Subdomain(name.Name)) > 0:
		err = fmt.Errorf("claimName %q is no name that a claim can have", entry.ClaimName)
	case len(validation.IsDNS1123Label(name.Namespace)) > 0:
		err = fmt.Errorf("namespace is %q, but must name that of claim %s", entry.Namespace, name.Name)
	case p.Key.Namespace != "" && name.Namespace != p.Key.Namespace:
		err = fmt.Errorf("namespace is %q, but an IPPool serves only its own; remove it", entry.Namespace)
	}
	return name, addr, err
}

// Unfixed returns those of the recorded addresses that are no longer fixed. Of
// an invalid pool that is unknown, and it returns none.
func (p *Pool) Unfixed(recorded []v1alpha1.FixedAddress) (leases []Lease) {
	for _, entry := range recorded {
		if name, addr, err := p.parseEntry(entry); err == nil && p.Err == nil && p.fixed[name] != addr {
			leases = append(leases, Lease{Name: name, Addr: addr})
		}
	}
	return leases
}

func entryOf(name Name, addr netip.Addr) v1alpha1.FixedAddress {
	return v1alpha1.FixedAddress{Namespace: name.Namespace, ClaimName: name.Name, Address: addr.String()}
}
