package ovnctrl

import (
	"fmt"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/ipam"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

// parse reads and validates a spec. held is what the resource has been given.
func parse(obj object, held holding) (r ovn.Resource, err error) {
	var p parser
	parent := parentOf(obj)
	if held.parent != parent {
		held = holding{}
	}
	switch o := obj.(type) {
	case *v1.VPC:
		vpc := ovn.VPC{Name: o.Name, CIDRs: p.prefixes("cidrs", o.Spec.CIDRs), Routes: p.routes(o.Spec.Routes)}
		if u := o.Spec.Uplink; u != nil {
			vpc.Uplink = &ovn.Uplink{UnderlayNetwork: parent.Name, Addresses: p.addrs("uplink.addresses", u.Addresses), NoSNAT: u.SNAT != nil && !*u.SNAT}
			for _, single := range held.prefixes {
				vpc.Uplink.Held = append(vpc.Uplink.Held, single.Addr())
			}
		}
		r = vpc
	case *v1.Subnet:
		subnet := ovn.Subnet{
			Namespace: o.Namespace, Name: o.Name, VPC: parent.Name, RouteTable: tableOf(o).Name, MTU: int(o.Spec.MTU),
			CIDRs: p.prefixes("cidrs", o.Spec.CIDRs), Gateways: p.addrs("gateways", o.Spec.Gateways), Held: held.prefixes,
			IPv4PrefixLength: int(o.Spec.IPv4PrefixLength), IPv6PrefixLength: int(o.Spec.IPv6PrefixLength),
		}
		if d := o.Spec.DHCP; d != nil {
			subnet.DHCP = &ovn.DHCP{LeaseSeconds: int(d.LeaseSeconds), DNSServers: p.addrs("dhcp.dnsServers", d.DNSServers)}
		}
		r = subnet
	case *v1.RouteTable:
		r = ovn.RouteTable{Namespace: o.Namespace, Name: o.Name, VPC: parent.Name, Routes: p.routes(o.Spec.Routes)}
	case *v1.UnderlayNetwork:
		underlay := ovn.UnderlayNetwork{
			Name: o.Name, DefaultInterface: strings.TrimSpace(o.Spec.DefaultInterface), PhysicalNetwork: strings.TrimSpace(o.Spec.PhysicalNetwork),
			VLAN: int(o.Spec.VLAN), CIDRs: p.prefixes("cidrs", o.Spec.CIDRs), Gateways: p.addrs("gateways", o.Spec.Gateways), AddressRanges: p.ranges(o.Spec.AddressRanges),
		}
		for _, chassis := range o.Spec.GatewayChassis {
			underlay.GatewayChassis = append(underlay.GatewayChassis, strings.TrimSpace(chassis))
		}
		r = underlay
	}
	if p.err != nil {
		return nil, p.err
	}
	return r, r.Validate()
}

// A parser keeps its first error.
type parser struct{ err error }

func parseList[S ~string, T any](p *parser, field, want string, list []S, parse func(string) (T, error)) (out []T) {
	for _, text := range list {
		value, err := parse(strings.TrimSpace(string(text)))
		if err == nil {
			out = append(out, value)
		} else if p.err == nil {
			p.err = fmt.Errorf("%s: %.128q is not %s", field, text, want)
		}
	}
	return out
}

func (p *parser) prefixes(field string, list []v1.CIDR) []netip.Prefix {
	return parseList(p, field, "a CIDR such as 10.0.0.0/24", list, netip.ParsePrefix)
}

func (p *parser) addrs(field string, list []string) []netip.Addr {
	return parseList(p, field, "an address such as 10.0.0.1", list, netip.ParseAddr)
}

func (p *parser) ranges(list []string) []netipx.IPRange {
	set, err := ipam.ParseSet(list...)
	if err == nil {
		return set.Ranges()
	}
	if p.err == nil {
		p.err = fmt.Errorf("addressRanges: %w", err)
	}
	return nil
}

func (p *parser) routes(list []v1.Route) (routes []ovn.Route) {
	for i, r := range list {
		field := fmt.Sprintf("routes[%d].", i)
		for _, destination := range p.prefixes(field+"destination", []v1.CIDR{r.Destination}) {
			routes = append(routes, ovn.Route{Destination: destination, NextHops: p.addrs(field+"nextHops", r.NextHops), Uplink: r.Uplink, Blackhole: r.Blackhole})
		}
	}
	return routes
}

// show puts what a resource was given into its status.
func show(obj object, result ovn.Result) {
	switch o := obj.(type) {
	case *v1.VPC:
		o.Status.LogicRouterName, o.Status.UplinkNetwork = result.Name, parentOf(o).Name
		o.Status.UplinkAddresses = texts[string](result.UplinkAddresses)
	case *v1.Subnet:
		o.Status.LogicSwitchName, o.Status.DHCPv4Options, o.Status.DHCPv6Options = result.Name, result.DHCPv4Options, result.DHCPv6Options
		o.Status.CIDRs, o.Status.Gateways = texts[v1.CIDR](result.CIDRs), texts[string](result.Gateways)
	}
}

func texts[S ~string, T fmt.Stringer](list []T) (out []S) {
	for _, entry := range list {
		out = append(out, S(entry.String()))
	}
	return out
}
