package ovn

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"

	"github.com/netclaim/netclaim/ipam"
)

// The limits on one resource. Each next hop counts as a route.
const (
	MaxBlocks         = 64
	MaxRoutes         = 4096
	MaxNextHops       = 32
	MaxDNSServers     = 8
	MaxGatewayChassis = 32
	MaxAddressRanges  = 256
)

// A nameRule says what a name may look like.
type nameRule struct {
	pattern *regexp.Regexp
	longest int
	want    string
}

// Names go into row names, marks and match expressions, so none may hold a
// quote, comma or blank.
var (
	routerName = nameRule{regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`), 63, "lower-case letters, digits and hyphens, starting with a letter"}
	objectName = nameRule{regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`), 253, "lower-case letters, digits, hyphens and dots"}
	plainName  = nameRule{regexp.MustCompile(`^[-._A-Za-z0-9]+$`), 253, "letters, digits, hyphens, dots and underscores"}
)

func (r nameRule) check(field, name string) error {
	switch {
	case name == "":
		return invalid("%s is required", field)
	case len(name) > r.longest || !r.pattern.MatchString(name):
		return invalid("%s: %.300q must be at most %d %s", field, name, r.longest, r.want)
	}
	return nil
}

func (r nameRule) optional(field, name string) error {
	if name == "" {
		return nil
	}
	return r.check(field, name)
}

// Validate implements [Resource].
func (v VPC) Validate() error {
	if err := cmp.Or(routerName.check("name", v.Name), atMost("cidrs", v.CIDRs, MaxBlocks), each("cidrs", v.CIDRs, checkNetwork), checkRoutes(v.Routes)); err != nil {
		return err
	}
	if len(v.CIDRs) == 0 {
		return invalid("cidrs needs at least one block, such as 10.0.0.0/16")
	}
	if err := ipam.CheckDisjoint(v.CIDRs...); err != nil {
		return invalid("cidrs: %v", err)
	}
	if u := v.Uplink; u != nil {
		return cmp.Or(objectName.check("uplink.underlayNetwork", u.UnderlayNetwork), checkAddrs("uplink.addresses", u.Addresses))
	}
	return nil
}

// Validate implements [Resource].
func (s Subnet) Validate() error {
	if err := cmp.Or(
		objectName.optional("namespace", s.Namespace), objectName.check("name", s.Name), routerName.check("vpc", s.VPC),
		objectName.optional("routeTable", s.RouteTable), checkLinks(s.CIDRs, s.Gateways),
		within("ipv4PrefixLength", s.IPv4PrefixLength, 1, ipv4.longestLink()), within("ipv6PrefixLength", s.IPv6PrefixLength, 1, ipv6.longestLink()),
	); err != nil {
		return err
	}
	if !s.has(ipv4) && !s.has(ipv6) {
		return invalid("set cidrs, ipv4PrefixLength or ipv6PrefixLength")
	}
	for _, cidr := range s.CIDRs {
		if f := familyOf(cidr.Addr()); s.length(f) != 0 && s.length(f) != cidr.Bits() {
			return invalid("cidrs has %s, but the %s prefix length is %d; set only one", cidr, f, s.length(f))
		}
	}
	inFamily := func(addr netip.Addr) error {
		if f := familyOf(addr); !s.has(f) {
			return fmt.Errorf("is %s, which the subnet lacks", f)
		}
		return nil
	}
	leastMTU := 576
	if s.has(ipv6) {
		leastMTU = 1280
	}
	dhcp := cmp.Or(s.DHCP, &DHCP{})
	return cmp.Or(
		each("gateways", s.Gateways, inFamily), within("mtu", s.MTU, leastMTU, math.MaxUint16),
		within("dhcp.leaseSeconds", dhcp.LeaseSeconds, 1, math.MaxInt32), atMost("dhcp.dnsServers", dhcp.DNSServers, MaxDNSServers),
		each("dhcp.dnsServers", dhcp.DNSServers, checkAddr), each("dhcp.dnsServers", dhcp.DNSServers, inFamily),
	)
}

// Validate implements [Resource].
func (t RouteTable) Validate() error {
	return cmp.Or(objectName.optional("namespace", t.Namespace), objectName.check("name", t.Name), routerName.check("vpc", t.VPC), checkRoutes(t.Routes))
}

// Validate implements [Resource].
func (u UnderlayNetwork) Validate() error {
	if err := cmp.Or(
		objectName.check("name", u.Name), plainName.optional("physicalNetwork", u.PhysicalNetwork), within("vlan", u.VLAN, 1, 4094),
		checkLinks(u.CIDRs, u.Gateways), atMost("addressRanges", u.AddressRanges, MaxAddressRanges), atMost("gatewayChassis", u.GatewayChassis, MaxGatewayChassis),
	); err != nil {
		return err
	}
	for _, gateway := range u.Gateways {
		if !familyOf(gateway).prefix(u.CIDRs).IsValid() {
			return invalid("gateways: %s is in none of cidrs", gateway)
		}
	}
	for _, r := range u.AddressRanges {
		if cidr := familyOf(r.From()).prefix(u.CIDRs); !r.IsValid() || !cidr.Contains(r.From()) || !cidr.Contains(r.To()) {
			return invalid("addressRanges: %s is not within cidrs", r)
		}
	}
	for i, name := range u.GatewayChassis {
		if err := plainName.check(fmt.Sprintf("gatewayChassis[%d]", i), name); err != nil {
			return err
		}
		if slices.Contains(u.GatewayChassis[:i], name) {
			return invalid("gatewayChassis has %s twice", name)
		}
	}
	return nil
}

func checkRoutes(routes []Route) error {
	rows := 0
	for _, r := range routes {
		rows += max(len(r.NextHops), 1)
	}
	if rows > MaxRoutes {
		return invalid("routes has %d entries, counting each next hop; the limit is %d", rows, MaxRoutes)
	}
	seen := make(map[netip.Prefix]bool, len(routes))
	for i, r := range routes {
		if err := r.check(); err != nil {
			return invalid("routes[%d]: %v", i, err)
		}
		if seen[r.Destination] {
			return invalid("routes[%d]: destination %s is there twice; list its hops in one route", i, r.Destination)
		}
		seen[r.Destination] = true
	}
	return nil
}

func (r Route) check() error {
	if err := checkPrefix(r.Destination); err != nil {
		return fmt.Errorf("destination %s %w", r.Destination, err)
	}
	if hops := len(r.NextHops) > 0; hops == (r.Uplink || r.Blackhole) || r.Uplink && r.Blackhole {
		return fmt.Errorf("%s needs exactly one of nextHops, uplink and blackhole", r.Destination)
	}
	return cmp.Or(atMost("nextHops", r.NextHops, MaxNextHops), each("nextHops", r.NextHops, checkAddr), each("nextHops", r.NextHops, func(hop netip.Addr) error {
		if f := familyOf(r.Destination.Addr()); familyOf(hop) != f {
			return fmt.Errorf("must be %s, as %s is", f, r.Destination)
		}
		return nil
	}))
}

// each names the first entry of a list that check refuses.
func each[T fmt.Stringer](field string, list []T, check func(T) error) error {
	for _, entry := range list {
		if err := check(entry); err != nil {
			return invalid("%s: %s %v", field, entry, err)
		}
	}
	return nil
}

func atMost[T any](field string, list []T, most int) error {
	if len(list) > most {
		return invalid("%s has %d entries; the limit is %d", field, len(list), most)
	}
	return nil
}

// within allows zero, which stands for a field that is not set.
func within(field string, n, least, most int) error {
	if n != 0 && (n < least || n > most) {
		return invalid("%s: %d must be from %d to %d", field, n, least, most)
	}
	return nil
}
