package ovn

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
)

type family int

const (
	ipv4 family = iota
	ipv6
)

var families = [...]family{ipv4, ipv6}

func familyOf(addr netip.Addr) family {
	if addr.Is4() {
		return ipv4
	}
	return ipv6
}

func (f family) String() string { return [...]string{"IPv4", "IPv6"}[f] }

// field is the family's name in match expressions.
func (f family) field() string { return [...]string{"ip4", "ip6"}[f] }

// notFor returns the match for the family's packets that are not meant for a
// router port with the address, which may be the zero value.
func (f family) notFor(addr netip.Addr) string {
	switch {
	case !addr.IsValid():
		return f.field()
	case f == ipv4:
		return "ip4.dst != " + addr.String()
	}
	// Neighbour discovery needs link-local and multicast addresses. This lists
	// the rest, since OVN multiplies the flows of the terms in "!= {a, b, c}".
	var rest netipx.IPSetBuilder
	rest.AddPrefix(f.everything())
	rest.Remove(addr)
	rest.RemovePrefix(netip.MustParsePrefix("fe80::/10"))
	rest.RemovePrefix(netip.MustParsePrefix("ff00::/8"))
	set, _ := rest.IPSet() // all of these are valid
	return "ip6.dst == {" + joined(set.Prefixes()) + "}"
}

func (f family) everything() netip.Prefix {
	return netip.PrefixFrom([...]netip.Addr{netip.IPv4Unspecified(), netip.IPv6Unspecified()}[f], 0)
}

func (f family) bits() int { return f.everything().Addr().BitLen() }

// longestLink is the longest prefix with room for a gateway and a host.
func (f family) longestLink() int { return f.bits() - 2 }

// addr returns the list's first entry of the family, or the zero value.
func (f family) addr(list []netip.Addr) netip.Addr {
	for _, addr := range list {
		if familyOf(addr) == f {
			return addr
		}
	}
	return netip.Addr{}
}

// prefix returns the list's first entry of the family, or the zero value.
func (f family) prefix(list []netip.Prefix) netip.Prefix {
	for _, p := range list {
		if familyOf(p.Addr()) == f {
			return p
		}
	}
	return netip.Prefix{}
}

// gatewayOf returns the gateway of a link: the one given, or its first host.
func gatewayOf(link netip.Prefix, given []netip.Addr) netip.Addr {
	return cmp.Or(familyOf(link.Addr()).addr(given), link.Addr().Next())
}

func covers(blocks []netip.Prefix, p netip.Prefix) bool {
	return slices.ContainsFunc(blocks, func(b netip.Prefix) bool { return b.Bits() <= p.Bits() && b.Contains(p.Addr()) })
}

// singles turns addresses into prefixes of one address each.
func singles(addrs ...netip.Addr) (list []netip.Prefix) {
	for _, addr := range addrs {
		list = append(list, netip.PrefixFrom(addr, addr.BitLen()))
	}
	return list
}

func checkPrefix(p netip.Prefix) error {
	switch {
	case !p.IsValid():
		return errors.New("is no CIDR")
	case p.Addr().Is4In6():
		return errors.New("is IPv4 written as IPv6; write it as IPv4")
	case p != p.Masked():
		return fmt.Errorf("has host bits set; the network is %s", p.Masked())
	}
	return nil
}

func checkNetwork(p netip.Prefix) error { return cmp.Or(checkPrefix(p), checkAddr(p.Addr())) }

func checkAddr(addr netip.Addr) error {
	switch {
	case addr.Is4In6() || addr.Zone() != "":
		return errors.New("must be a plain IPv4 or IPv6 address")
	case !addr.IsGlobalUnicast() && (addr.Is6() || !addr.IsLinkLocalUnicast()):
		return errors.New("is not routable")
	}
	return nil
}

// checkAddrs checks a field that has addresses per family.
func checkAddrs(field string, list []netip.Addr) error {
	return cmp.Or(each(field, list, checkAddr), each(field, list, func(addr netip.Addr) error {
		return onlyOne(list, familyOf(addr), familyOf)
	}))
}

func onlyOne[T any](list []T, f family, of func(T) family) error {
	same := func(entry T) bool { return of(entry) == f }
	if slices.ContainsFunc(list[slices.IndexFunc(list, same)+1:], same) {
		return fmt.Errorf("is not the only %s entry; keep one", f)
	}
	return nil
}

// checkLinks checks the cidrs and gateways of a switch.
func checkLinks(cidrs []netip.Prefix, gateways []netip.Addr) error {
	if err := cmp.Or(each("cidrs", cidrs, checkNetwork), checkAddrs("gateways", gateways)); err != nil {
		return err
	}
	return cmp.Or(each("cidrs", cidrs, func(p netip.Prefix) error {
		f := familyOf(p.Addr())
		if p.Bits() > f.longestLink() {
			return fmt.Errorf("has no room for hosts; the longest prefix is /%d", f.longestLink())
		}
		return onlyOne(cidrs, f, func(p netip.Prefix) family { return familyOf(p.Addr()) })
	}), checkGateways(cidrs, gateways))
}

func checkGateways(cidrs []netip.Prefix, gateways []netip.Addr) error {
	return each("gateways", gateways, func(gateway netip.Addr) error {
		if link := familyOf(gateway).prefix(cidrs); link.IsValid() && !ipam.Hosts(link).Contains(gateway) {
			return fmt.Errorf("is no host address of %s", link)
		}
		return nil
	})
}
