package ovn

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"go4.org/netipx"

	"github.com/netclaim/netclaim/internal/errs"
	"github.com/netclaim/netclaim/ipam"
)

func (u UnderlayNetwork) plan(p *planner, result *Result) error {
	id, m := u.ID(), p.maker(u.ID())
	u.addRows(m)
	result.Name = m.rows[0].Get("name")

	var (
		uplinked []VPC
		outdated []entry
	)
	if sw := p.only(id, LogicalSwitch); sw == nil || !sw.has(m.rows[0]) {
		if err := u.checkSegment(p); err != nil {
			return err
		}
		for _, port := range p.ours(KindVPC, LogicalRouterPort, MarkUnderlay, u.Name) {
			v, ok := p.storedVPC(p.owner(port))
			if !ok || v.Validate() != nil {
				continue
			}
			problem := u.carries(v.CIDRs, v.Uplink.Addresses)
			if problem == nil {
				uplinked = append(uplinked, v)
				continue
			}
			claims, err := p.claimsIn(id)
			if err != nil {
				return err
			}
			left := p.leftovers(p.entriesOf(port), claims)
			if len(left) == 0 {
				return errs.New(ErrInUse, "that would break the uplink of %s: %v", v.ID(), problem)
			}
			outdated = append(outdated, left...)
		}
	}
	if _, err := p.replace(id, m.rows, tablesOf[id.Kind]...); err != nil {
		return err
	}
	for _, e := range outdated {
		p.evict(id, e)
	}
	for _, v := range uplinked {
		v.follow(p)
	}
	return nil
}

// follow brings a stored VPC's uplink in line with its underlay network. It
// allocates nothing: only the VPC's own spec says which families it wants.
func (v VPC) follow(p *planner) {
	u, _ := p.storedUnderlay(v.Uplink.UnderlayNetwork)
	m := p.maker(v.ID())
	v.addUplink(m, u, v.Uplink.Addresses)
	_, _ = p.replace(v.ID(), m.rows, uplinkTables...) // the VPC reports any problem when it is applied
	p.rerouted[v.ID()] = true
}

func (u UnderlayNetwork) vlan() string {
	if u.VLAN == 0 {
		return ""
	}
	return strconv.Itoa(u.VLAN)
}

// segment names the wire: the physical network, and the VLAN if there is one.
func (u UnderlayNetwork) segment() string {
	return strings.TrimSuffix(cmp.Or(u.PhysicalNetwork, u.Name)+"/"+u.vlan(), "/")
}

func (u UnderlayNetwork) addRows(m *rowMaker) {
	cidrs := slices.SortedFunc(slices.Values(u.CIDRs), netip.Prefix.Compare)
	var gateways []netip.Addr
	for _, cidr := range cidrs {
		gateways = append(gateways, gatewayOf(cidr, u.Gateways))
	}
	m.add(LogicalSwitch, columns{"name": {"ul_" + u.Name}}, pairs{
		MarkSegment: u.segment(), markCIDRs: joined(cidrs), markGateways: joined(gateways), markRanges: joined(u.AddressRanges),
		markChassis: strings.Join(u.GatewayChassis, ","), markInterface: u.DefaultInterface,
	})
	// ovn-northd copies tag_request to tag, but does not clear tag with it.
	m.add(LogicalSwitchPort, columns{
		"name": {"ln_" + u.Name}, "type": {"localnet"}, "addresses": {"unknown"}, "tag": one(u.vlan()), "tag_request": one(u.vlan()),
	}, nil).Maps["options"] = pairs{"network_name": cmp.Or(u.PhysicalNetwork, u.Name)}
}

// storedUnderlay returns what uplinks need of an underlay network.
func (p *planner) storedUnderlay(name string) (u UnderlayNetwork, ok bool) {
	u.Name = name
	sw := p.only(u.ID(), LogicalSwitch)
	if sw == nil {
		return u, false
	}
	u.CIDRs, u.Gateways = sw.cidrs(), split(sw.Key(markGateways), netip.ParseAddr)
	u.AddressRanges = split(sw.Key(markRanges), netipx.ParseIPRange)
	u.GatewayChassis = strings.FieldsFunc(sw.Key(markChassis), func(r rune) bool { return r == ',' })
	return u, u.Validate() == nil
}

// carries checks that a VPC with the blocks can have an uplink at the addresses.
func (u UnderlayNetwork) carries(blocks []netip.Prefix, addrs []netip.Addr) error {
	if len(u.GatewayChassis) == 0 {
		// OVN would then skip SNAT, and send packets out as they are.
		return fmt.Errorf("%s needs at least one gatewayChassis", u.ID())
	}
	for _, cidr := range u.CIDRs {
		if i := slices.IndexFunc(blocks, cidr.Overlaps); i >= 0 {
			return fmt.Errorf("the block %s overlaps %s of %s", blocks[i], cidr, u.ID())
		}
	}
	for _, addr := range addrs {
		if !u.usable(addr) {
			return fmt.Errorf("%s must be a host address of %s (%s), and not its gateway", addr, u.ID(), joined(u.CIDRs))
		}
	}
	return nil
}

func (u UnderlayNetwork) usable(addr netip.Addr) bool {
	cidr := familyOf(addr).prefix(u.CIDRs)
	return ipam.Hosts(cidr).Contains(addr) && addr != gatewayOf(cidr, u.Gateways)
}

func (u UnderlayNetwork) hasRanges(f family) bool {
	return slices.ContainsFunc(u.AddressRanges, func(r netipx.IPRange) bool { return familyOf(r.From()) == f })
}

func (u UnderlayNetwork) inRanges(addr netip.Addr) bool {
	return slices.ContainsFunc(u.AddressRanges, func(r netipx.IPRange) bool { return r.Contains(addr) })
}

// offLimits returns the addresses of the network that no uplink is given.
func (u UnderlayNetwork) offLimits() *netipx.IPSetBuilder {
	var addrs netipx.IPSetBuilder
	for _, cidr := range u.CIDRs {
		addrs.AddPrefix(cidr)
	}
	for _, r := range u.AddressRanges {
		addrs.RemoveRange(r)
	}
	for _, cidr := range u.CIDRs {
		for _, addr := range []netip.Addr{cidr.Addr(), gatewayOf(cidr, u.Gateways), netipx.PrefixLastIP(cidr)} {
			if !u.usable(addr) {
				addrs.Add(addr)
			}
		}
	}
	return &addrs
}
