//go:build goipam

package main

import (
	"context"
	"encoding/json"
	"net/netip"

	goipam "github.com/metal-stack/go-ipam"
	"go4.org/netipx"
)

var taggedPeers = []contender{{
	name:      "go-ipam",
	addresses: func(subnet netip.Prefix) addressPool { return newGoIPAM(subnet) },
	prefixes:  func(parent netip.Prefix) prefixPool { return newGoIPAM(parent) },
	ipv6:      true, mixedLengths: true,
}}

// goIPAM uses the memory store.
type goIPAM struct {
	ipamer goipam.Ipamer
	subnet netip.Prefix
	cidr   string
}

var ctx = context.Background()

func newGoIPAM(subnet netip.Prefix) *goIPAM {
	g := &goIPAM{goipam.New(ctx), subnet, subnet.String()}
	must(g.ipamer.NewPrefix(ctx, g.cidr))
	return g
}

func (g *goIPAM) allocate() netip.Addr { return must(g.ipamer.AcquireIP(ctx, g.cidr)).IP }

func (g *goIPAM) release(addr netip.Addr) {
	check(g.ipamer.ReleaseIPFromPrefix(ctx, g.cidr, addr.String()))
}

// load restores a dump, because taking addresses one by one is quadratic.
func (g *goIPAM) load(held []netip.Addr) {
	ips := make(map[string]bool, len(held)+2)
	ips[g.subnet.Addr().String()] = true
	if g.subnet.Addr().Is4() {
		ips[netipx.PrefixLastIP(g.subnet).String()] = true
	}
	for _, addr := range held {
		ips[addr.String()] = true
	}
	dump := must(json.Marshal([]map[string]any{{"Cidr": g.cidr, "IPs": ips}}))
	g.ipamer = goipam.New(ctx)
	check(g.ipamer.Load(ctx, string(dump)))
}

func (g *goIPAM) carve(bits int) netip.Prefix {
	return netip.MustParsePrefix(must(g.ipamer.AcquireChildPrefix(ctx, g.cidr, uint8(bits))).Cidr)
}

func (g *goIPAM) giveBack(prefix netip.Prefix) {
	check(g.ipamer.ReleaseChildPrefix(ctx, must(g.ipamer.PrefixFrom(ctx, prefix.String()))))
}
