package ovn

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/netclaim/netclaim/internal/errs"
)

var uplinkTables = []Table{LogicalRouterPort, GatewayChassis, LogicalSwitchPort, NAT, ACL}

func (v VPC) plan(p *planner, result *Result) (err error) {
	if result.UplinkAddresses, err = v.planRouter(p); err != nil {
		return err
	}
	result.Name = v.Name
	p.tables[v.ID()] = &tableJob{v.ID(), v.Routes, result}
	return nil
}

// planRouter plans all but the routes, and returns the uplink's addresses.
func (v VPC) planRouter(p *planner) (addrs []netip.Addr, err error) {
	id, blocks := v.ID(), slices.SortedFunc(slices.Values(v.CIDRs), netip.Prefix.Compare)
	outside, err := p.outsideOf(id, blocks)
	if err != nil {
		return nil, err
	}
	m := p.maker(id)
	m.add(LogicalRouter, columns{"name": {v.Name}}, pairs{markCIDRs: joined(blocks)})
	if v.Uplink != nil {
		underlay, ok := p.storedUnderlay(v.Uplink.UnderlayNetwork)
		if !ok {
			return nil, errs.New(ErrNotFound, "uplink.underlayNetwork: %s has no switch yet", underlay.ID())
		}
		if addrs, err = v.chooseUplink(p, underlay); err != nil {
			return nil, err
		}
		v.addUplink(m, underlay, addrs)
	}
	changed, err := p.replace(id, m.rows, append([]Table{LogicalRouter}, uplinkTables...)...)
	if changed {
		p.rerouted[id] = true
		p.makeRoom(v.Claim().Parent, id, singles(addrs...))
		for _, e := range outside {
			p.evict(id, e)
		}
	}
	return addrs, err
}

// outsideOf returns the leftovers that a VPC's new blocks do not cover. It fails
// if they do not cover any other subnet.
func (p *planner) outsideOf(vpc ID, blocks []netip.Prefix) ([]entry, error) {
	if router := p.only(vpc, LogicalRouter); router != nil && router.Key(markCIDRs) == joined(blocks) {
		return nil, nil
	}
	outside := slices.DeleteFunc(p.allocations(vpc), func(e entry) bool { return covers(blocks, e.prefix) })
	if len(outside) == 0 {
		return nil, nil
	}
	claims, err := p.claimsIn(vpc)
	if err != nil {
		return nil, err
	}
	leftovers := p.leftovers(outside, claims)
	for _, e := range slices.Backward(outside) {
		if !slices.Contains(leftovers, e) {
			return nil, errs.New(ErrInUse, "cidrs: %s has %s, so a block that holds it must stay", e.owner, e.prefix)
		}
	}
	return outside, nil
}

// storedVPC returns a VPC as its rows record it, without routes. Its uplink
// names the addresses that it has.
func (p *planner) storedVPC(id ID) (v VPC, ok bool) {
	router := p.only(id, LogicalRouter)
	if router == nil {
		return v, false
	}
	v = VPC{Name: id.Name, CIDRs: router.cidrs()}
	if port := p.only(id, LogicalRouterPort); port != nil {
		v.Uplink = &Uplink{UnderlayNetwork: port.Key(MarkUnderlay), NoSNAT: port.Key(markSNAT) == "false"}
		for _, single := range port.cidrs() {
			v.Uplink.Addresses = append(v.Uplink.Addresses, single.Addr())
		}
	}
	return v, true
}

// chooseUplink returns the uplink's addresses: those that it names, or had
// before, or else new ones.
func (v VPC) chooseUplink(p *planner, u UnderlayNetwork) (addrs []netip.Addr, err error) {
	if err := u.carries(v.CIDRs, v.Uplink.Addresses); err != nil {
		return nil, invalid("uplink: %v", err)
	}
	var stored []netip.Prefix
	if n := cmp.Or(p.only(v.ID(), LogicalRouterPort), p.only(v.ID(), LogicalSwitchPort)); n != nil && n.Key(MarkUnderlay) == u.Name {
		stored = n.cidrs()
	}
	for _, f := range families {
		named, held, had := f.addr(v.Uplink.Addresses), f.addr(v.Uplink.Held), f.prefix(stored).Addr()
		if !named.IsValid() && (!f.prefix(v.CIDRs).IsValid() || !f.prefix(u.CIDRs).IsValid()) {
			continue
		}
		if !u.usable(held) {
			held = netip.Addr{}
		}
		addr := cmp.Or(named, held, had)
		if addr != held && addr != had && u.hasRanges(f) && !u.inRanges(addr) {
			return nil, invalid("uplink.addresses: %s is outside the addressRanges of %s, %s", addr, u.ID(), joined(u.AddressRanges))
		}
		if !addr.IsValid() || addr != had {
			if addr, err = v.takeAddress(p, u, f, addr); err != nil {
				return nil, err
			}
		}
		addrs = append(addrs, addr)
	}
	if len(addrs) == 0 {
		return nil, invalid("uplink: %s has no cidrs in a family of the VPC", u.ID())
	}
	return addrs, nil
}

// takeAddress takes addr or, if that is the zero value, the lowest free one.
func (v VPC) takeAddress(p *planner, u UnderlayNetwork, f family, addr netip.Addr) (netip.Addr, error) {
	b, err := p.book(u.ID(), u.CIDRs, func(b *book) { b.withhold(u.offLimits()) })
	switch {
	case err != nil:
		return addr, err
	case addr.IsValid():
		return addr, b.grant(v.ID(), "uplink.addresses", singles(addr)[0])
	case !u.hasRanges(f):
		return addr, errs.New(ErrExhausted, "uplink: %s has no %s addressRanges; add one, or set uplink.addresses", u.ID(), f)
	}
	single, err := p.allocate(b, v.ID(), f, f.bits())
	if err != nil {
		return addr, errs.New(ErrExhausted, "uplink: %s has no free %s address in %s", u.ID(), f, joined(u.AddressRanges))
	}
	return single.Addr(), nil
}

func (v VPC) addUplink(m *rowMaker, u UnderlayNetwork, addrs []netip.Addr) {
	name, peer, taken := "gr_"+v.Name, "gs_"+v.Name, joined(singles(addrs...))
	m.add(LogicalRouterPort, columns{"name": {name}, "mac": {m.mac(name)}, "networks": networks(addrs, u.CIDRs)},
		pairs{MarkUnderlay: u.Name, markCIDRs: taken, markSNAT: strconv.FormatBool(!v.Uplink.NoSNAT)})
	for i, chassis := range u.GatewayChassis {
		m.add(GatewayChassis, columns{"name": {name + "_" + chassis}, "chassis_name": {chassis}, "priority": {strconv.Itoa(MaxGatewayChassis - i)}}, nil)
	}
	m.addPatch(peer, name, pairs{MarkUnderlay: u.Name, markCIDRs: taken}).Maps["options"]["nat-addresses"] = "router"
	if v.Uplink.NoSNAT {
		return
	}
	for _, block := range v.CIDRs {
		if addr := familyOf(block.Addr()).addr(addrs); addr.IsValid() {
			m.add(NAT, columns{"type": {"snat"}, "logical_ip": {block.String()}, "external_ip": {addr.String()}}, nil)
		}
	}
	// SNAT does not filter. Without this, whoever routes to the uplink's address
	// reaches the blocks and the main table's hops, and can have replies sent to
	// a workload by using its address.
	for _, f := range families {
		if f.prefix(v.CIDRs).IsValid() {
			match := fmt.Sprintf("outport == %q && %s", peer, f.notFor(f.addr(addrs)))
			m.add(ACL, columns{"direction": {"to-lport"}, "priority": {"1000"}, "action": {"drop"}, "match": {match}}, pairs{MarkUnderlay: u.Name})
		}
	}
}
