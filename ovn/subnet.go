package ovn

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/netclaim/netclaim/internal/errs"
)

func (s Subnet) length(f family) int { return [...]int{s.IPv4PrefixLength, s.IPv6PrefixLength}[f] }

func (s Subnet) has(f family) bool { return s.length(f) != 0 || f.prefix(s.CIDRs).IsValid() }

func (s Subnet) plan(p *planner, result *Result) error {
	id, vpc := s.ID(), vpcID(s.VPC)
	router, err := p.router(vpc)
	if err != nil {
		return err
	}
	oldVPC, old := p.storedSubnet(id)
	// The port and the switch each record the prefixes, and one may be damaged.
	var records [][]netip.Prefix
	for _, n := range []*node{p.only(id, LogicalRouterPort), p.only(id, LogicalSwitch)} {
		if n != nil && n.Key(MarkVPC) == s.VPC && n.cidrs() != nil {
			records = append(records, n.cidrs())
		}
	}
	var stored []netip.Prefix
	if len(records) > 0 {
		stored = records[0]
	}
	for _, f := range families {
		if !s.has(f) {
			continue
		}
		prefix, err := s.choose(p, f, router.cidrs(), stored)
		if err != nil {
			return err
		}
		result.CIDRs, result.Gateways = append(result.CIDRs, prefix), append(result.Gateways, gatewayOf(prefix, s.Gateways))
	}
	if err := checkGateways(result.CIDRs, s.Gateways); err != nil {
		return err
	}
	lost := func(prefix netip.Prefix) bool { return !slices.Contains(result.CIDRs, prefix) }
	moves := old != nil && !slices.ContainsFunc(records, func(record []netip.Prefix) bool { return !slices.ContainsFunc(record, lost) })
	if sw := p.only(id, LogicalSwitch); moves && sw != nil && len(sw.Columns["ports"]) > len(p.owned(id, LogicalSwitchPort)) {
		return errs.New(ErrInUse, "switch %s has workload ports in %s of %s, so it cannot move to %s of %s", sw.Get("name"), joined(old), oldVPC, joined(result.CIDRs), vpc)
	}

	changed, err := p.replace(id, s.rows(p.maker(id), result), tablesOf[KindSubnet]...)
	if changed {
		p.makeRoom(vpc, id, result.CIDRs)
		p.rerouted[vpc], p.rerouted[oldVPC] = true, true
	}
	if err == nil && s.RouteTable != "" {
		p.lastChecks = append(p.lastChecks, func() { result.Warning = s.checkTable(p) })
	}
	return err
}

// storedSubnet returns where a Subnet's rows say that it is.
func (p *planner) storedSubnet(id ID) (vpc ID, cidrs []netip.Prefix) {
	if id.Kind == KindSubnet {
		if n := cmp.Or(p.only(id, LogicalRouterPort), p.only(id, LogicalSwitch)); n != nil {
			return vpcID(n.Key(MarkVPC)), n.cidrs()
		}
	}
	return vpcID(""), nil
}

// choose returns the subnet's prefix of one family: the one that it names, or
// had before, or else a new one.
func (s Subnet) choose(p *planner, f family, blocks, stored []netip.Prefix) (netip.Prefix, error) {
	vpc, prefix := vpcID(s.VPC), f.prefix(s.CIDRs)
	for _, earlier := range []netip.Prefix{f.prefix(s.Held), f.prefix(stored)} {
		if !prefix.IsValid() && earlier.Bits() == s.length(f) {
			prefix = earlier.Masked()
		}
	}
	switch {
	case prefix.IsValid() && !covers(blocks, prefix):
		return prefix, invalid("cidrs: %s is not within a block of %s, which has %s", prefix, vpc, joined(blocks))
	case slices.Contains(stored, prefix):
		return prefix, nil
	}
	b, err := p.book(vpc, blocks, nil)
	if err != nil {
		return prefix, err
	}
	if prefix.IsValid() {
		return prefix, b.grant(s.ID(), "cidrs", prefix)
	}
	if prefix, err = p.allocate(b, s.ID(), f, s.length(f)); err != nil {
		return prefix, errs.New(ErrExhausted, "%sPrefixLength: %s has no free %s /%d in %s; add a block or ask for less",
			strings.ToLower(f.String()), vpc, f, s.length(f), joined(blocks))
	}
	return prefix, nil
}

func (s Subnet) table() ID { return ID{KindRouteTable, s.Namespace, s.RouteTable} }

func (s Subnet) checkTable(p *planner) error {
	// A table always has a route for each block.
	if route := p.only(s.table(), StaticRoute); route == nil || route.Key(MarkVPC) != s.VPC {
		return errs.New(ErrNotFound, "routeTable: VPC %s has no %s, so the subnet reaches only connected networks", s.VPC, s.table())
	}
	return nil
}

// rows returns the rows for the prefixes in result, and completes it.
func (s Subnet) rows(m *rowMaker, result *Result) Rows {
	key, mtu := s.ID().key(), strconv.Itoa(cmp.Or(s.MTU, DefaultMTU))
	mac, place := m.mac("rp_"+key), pairs{MarkVPC: s.VPC, markCIDRs: joined(result.CIDRs)}
	result.Name = "sn_" + key

	m.add(LogicalSwitch, columns{"name": {result.Name}}, place)
	m.addPatch("sp_"+key, "rp_"+key, nil)
	port := m.add(LogicalRouterPort, columns{"name": {"rp_" + key}, "mac": {mac}, "networks": networks(result.Gateways, result.CIDRs)}, place)
	port.Maps["options"] = pairs{"route_table": ""}
	if s.RouteTable != "" {
		port.Maps["options"]["route_table"] = s.table().key()
	}
	port.Maps["ipv6_ra_configs"] = pairs{"address_mode": "", "send_periodic": "", "mtu": ""}
	if s.DHCP == nil {
		return m.rows
	}

	for i, cidr := range result.CIDRs {
		f, gateway := familyOf(cidr.Addr()), result.Gateways[i].String()
		uuid := m.uuid(result.Name + "/" + f.String())
		options := pairs{"server_id": mac, "dns_server": s.DHCP.servers(f)}
		if f == ipv4 {
			result.DHCPv4Options = uuid
			options["server_id"], options["router"], options["server_mac"], options["mtu"] = gateway, gateway, mac, mtu
			options["lease_time"] = strconv.Itoa(cmp.Or(s.DHCP.LeaseSeconds, DefaultLeaseSeconds))
		} else {
			result.DHCPv6Options = uuid
			port.Maps["ipv6_ra_configs"] = pairs{"address_mode": "dhcpv6_stateful", "send_periodic": "true", "mtu": mtu}
		}
		m.add(DHCPOptions, columns{"cidr": {cidr.String()}}, nil).Maps["options"] = options
		m.rows[len(m.rows)-1].UUID = uuid
	}
	return m.rows
}

// networks is a router port's column: each address with its link's length.
func networks(addrs []netip.Addr, links []netip.Prefix) (list []string) {
	for _, addr := range addrs {
		list = append(list, netip.PrefixFrom(addr, familyOf(addr).prefix(links).Bits()).String())
	}
	slices.Sort(list)
	return list
}

func (d *DHCP) servers(f family) string {
	list := slices.DeleteFunc(slices.Clone(d.DNSServers), func(addr netip.Addr) bool { return familyOf(addr) != f })
	if len(list) == 0 {
		return ""
	}
	return "{" + joined(list) + "}"
}
