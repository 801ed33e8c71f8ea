package ovn

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/netclaim/netclaim/internal/errs"
)

const (
	viaUplink    = "uplink"
	viaBlackhole = "blackhole"
	// discard is OVN's next hop for dropping.
	discard = "discard"
)

// A tableJob is a RouteTable or a VPC's main table, waiting to be planned.
type tableJob struct {
	vpc    ID
	routes []Route
	result *Result
}

func (t RouteTable) plan(p *planner, result *Result) error {
	_, err := p.router(vpcID(t.VPC))
	if err == nil {
		p.tables[t.ID()] = &tableJob{vpcID(t.VPC), t.Routes, result}
	}
	return err
}

func (p *planner) planRoutes() {
	for _, vpc := range sortedIDs(p.rerouted) {
		if p.only(vpc, LogicalRouter) == nil {
			continue
		}
		owners := []ID{vpc}
		for _, route := range p.ours(KindRouteTable, StaticRoute, MarkVPC, vpc.Name) {
			owners = append(owners, p.owner(route))
		}
		for _, id := range owners {
			if p.tables[id] == nil {
				p.tables[id] = &tableJob{vpc, p.storedRoutes(id), &Result{}}
			}
		}
	}
	reaches := map[ID]*reach{}
	for _, id := range sortedIDs(p.tables) {
		job, m := p.tables[id], p.maker(id)
		if reaches[job.vpc] == nil {
			reaches[job.vpc] = p.reach(job.vpc)
		}
		job.result.Warning = reaches[job.vpc].addRoutes(m, job.routes)
		_, job.result.Err = p.replace(id, m.rows, StaticRoute)
	}
}

// storedRoutes returns a table's routes as they were asked for.
func (p *planner) storedRoutes(table ID) (routes []Route) {
	seen := map[netip.Prefix]bool{}
	for _, row := range p.owned(table, StaticRoute) {
		via := row.Key(markVia)
		r := Route{Uplink: via == viaUplink, Blackhole: via == viaBlackhole, NextHops: split(via, netip.ParseAddr)}
		if r.Destination, _ = netip.ParsePrefix(row.Get("ip_prefix")); r.check() == nil && !seen[r.Destination] {
			seen[r.Destination], routes = true, append(routes, r)
		}
	}
	return routes
}

// A reach is where a VPC's router can send packets.
type reach struct {
	vpc VPC
	// gateways are the underlay network's, in the families of the uplink.
	gateways []netip.Addr
	// ports returns the router's address in each connected network.
	ports func() map[netip.Prefix]netip.Addr
}

func (p *planner) reach(id ID) *reach {
	r := &reach{}
	if r.vpc, _ = p.storedVPC(id); r.vpc.Uplink != nil {
		underlay, _ := p.storedUnderlay(r.vpc.Uplink.UnderlayNetwork)
		for _, addr := range r.vpc.Uplink.Addresses {
			if gateway := familyOf(addr).addr(underlay.Gateways); gateway.IsValid() {
				r.gateways = append(r.gateways, gateway)
			}
		}
	}
	// Most tables name no hop, and need not read every subnet.
	r.ports = sync.OnceValue(func() map[netip.Prefix]netip.Addr {
		ports := map[netip.Prefix]netip.Addr{}
		for _, port := range append(p.owned(id, LogicalRouterPort), p.ours(KindSubnet, LogicalRouterPort, MarkVPC, id.Name)...) {
			for _, network := range split(strings.Join(port.Columns["networks"], ","), netip.ParsePrefix) {
				ports[network.Masked()] = network.Addr()
			}
		}
		return ports
	})
	return r
}

// checkHop says why the router cannot send to hop, if it cannot.
func (r *reach) checkHop(hop netip.Addr) error {
	for bits := range hop.BitLen() {
		switch own, connected := r.ports()[netip.PrefixFrom(hop, bits).Masked()]; {
		case own == hop:
			return fmt.Errorf("next hop %s is the router's own address", hop)
		case connected:
			return nil
		}
	}
	return fmt.Errorf("next hop %s is in no subnet of %s or its underlay network", hop, r.vpc.ID())
}

// resolve returns a route's mark and the hops that can be used. OVN would
// ignore a route to any other, and send its packets along a shorter one.
func (r *reach) resolve(route Route) (via string, hops []netip.Addr, problem error) {
	switch f := familyOf(route.Destination.Addr()); {
	case route.Blackhole:
		return viaBlackhole, nil, nil
	case route.Uplink && f.addr(r.gateways).IsValid():
		return viaUplink, []netip.Addr{f.addr(r.gateways)}, nil
	case route.Uplink:
		return viaUplink, nil, fmt.Errorf("%s has no %s uplink", r.vpc.ID(), f)
	}
	asked := slices.Compact(slices.SortedFunc(slices.Values(route.NextHops), netip.Addr.Compare))
	for _, hop := range asked {
		if err := r.checkHop(hop); err == nil {
			hops = append(hops, hop)
		} else if problem == nil {
			problem = err
		}
	}
	return joined(asked), hops, problem
}

// addRoutes adds the rows of a table, and returns its warning.
func (r *reach) addRoutes(m *rowMaker, routes []Route) (warning error) {
	table, vpc := "", ""
	if m.owner.Kind == KindRouteTable {
		table, vpc = m.owner.key(), r.vpc.Name
	}
	routed := make(map[netip.Prefix]bool, len(routes))
	add := func(destination netip.Prefix, via string, hops ...netip.Addr) {
		if routed[destination] {
			return
		}
		routed[destination] = true
		nexthops := texts(hops)
		if len(hops) == 0 {
			nexthops = []string{discard}
		}
		for _, hop := range nexthops {
			m.add(StaticRoute, columns{"route_table": one(table), "ip_prefix": {destination.String()}, "nexthop": {hop}}, pairs{MarkVPC: vpc, markVia: via})
		}
	}
	for _, route := range routes {
		via, hops, problem := r.resolve(route)
		if add(route.Destination, via, hops...); problem != nil && warning == nil {
			warning = errs.New(ErrNotFound, "routes: %s: %v", route.Destination, problem)
		}
	}
	// A packet for an unused part of a block must not take the default route.
	for _, block := range r.vpc.CIDRs {
		add(block, "")
	}
	if table == "" {
		for _, gateway := range r.gateways {
			add(familyOf(gateway).everything(), "", gateway)
		}
	}
	return warning
}
