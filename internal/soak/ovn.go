package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/invariant"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

var ovnDomain = &domain{name: "ovn", types: runtime.SchemeBuilder{v1.AddToScheme}, setUp: func(_ context.Context, d *domain) error {
	server, err := ovntest.NewServer(ovntest.Options{})
	if err != nil {
		return fmt.Errorf("%w; or leave it out with PARTS", err)
	}
	d.atEnd(server.Close)
	d.weather.spells = ovnSpells(d, server)
	if _, err := server.Nbctl(strings.Fields(`lr-add theirs -- lr-route-add theirs 10.9.0.0/16 10.9.9.9 -- ls-add theirs -- ` +
		`create Logical_Router name=other external_ids={"netclaim:instance"=other,"netclaim:kind"=VPC,"netclaim:name"=red}`)...); err != nil {
		return err
	}
	d.args = []string{"--instance=" + instance, "--northbound=" + server.Address}

	vpc := func(name string, cidrs ...v1.CIDR) *v1.VPC {
		return &v1.VPC{ObjectMeta: named(name), Spec: v1.VPCSpec{CIDRs: cidrs, Namespaces: []string{d.name}, Uplink: &v1.Uplink{UnderlayNetwork: "public"}}}
	}
	table := func(name string) *v1.RouteTable {
		return &v1.RouteTable{ObjectMeta: d.meta(name), Spec: v1.RouteTableSpec{VPC: "red", Routes: []v1.Route{{Destination: "0.0.0.0/0", Uplink: true}}}}
	}
	route := func() string {
		return fmt.Sprintf(`{"spec":{"routes":[{"destination":"172.16.%d.0/24",%q:true}]}}`, d.rand.IntN(256), pick(d.rand, "uplink", "blackhole"))
	}
	red, shared := vpc("red", "10.0.0.0/16", "fd00::/48"), table("shared")
	d.fixed = objects(&v1.UnderlayNetwork{ObjectMeta: named("public"), Spec: v1.UnderlayNetworkSpec{
		CIDRs: []v1.CIDR{"192.0.2.0/24"}, AddressRanges: []string{"192.0.2.11-192.0.2.99"}, GatewayChassis: []string{"gw1"},
	}}, red, shared)
	d.edit(red, route)
	d.edit(shared, route)
	d.vary("table", 4, func(name string, _ int) []client.Object { return objects(table(name)) }, func(int) string { return route() })
	d.vary("subnet", 20, func(name string, _ int) []client.Object {
		return objects(&v1.Subnet{ObjectMeta: d.meta(name), Spec: v1.SubnetSpec{
			VPC: "red", IPv4PrefixLength: pick[int32](d.rand, 24, 26), IPv6PrefixLength: pick[int32](d.rand, 0, 64),
		}})
	}, func(int) string {
		return fmt.Sprintf(`{"spec":{"dhcp":%s,"routeTable":%s}}`, pick(d.rand, "null", "{}"), pick(d.rand, "null", `"shared"`))
	})
	// These VPCs come and go with a subnet, each in a block of its own.
	blocks := 0
	d.vary("vpc", 6, func(name string, _ int) []client.Object {
		blocks++
		return objects(vpc(name, v1.CIDR(fmt.Sprintf("10.%d.%d.0/24", 100+blocks/256%100, blocks%256))),
			&v1.Subnet{ObjectMeta: d.meta(name), Spec: v1.SubnetSpec{VPC: name, IPv4PrefixLength: 26}})
	}, func(int) string {
		return fmt.Sprintf(`{"spec":{"uplink":%s}}`, pick(d.rand, "null", `{"underlayNetwork":"public"}`))
	})

	d.rules = invariant.OVNRules(d.name)
	d.ready = []client.ObjectList{&v1.UnderlayNetworkList{}, &v1.VPCList{}, &v1.RouteTableList{}, &v1.SubnetList{}}
	d.atRest = func(ctx context.Context) error {
		return invariant.OVN(ctx, d.Client, server, instance, client.InNamespace(d.name), client.InNamespace(""))
	}
	d.foreign = func(context.Context) (string, error) {
		return server.Nbctl(strings.Fields("list Logical_Router theirs other -- list Logical_Switch theirs -- lr-route-list theirs")...)
	}
	return nil
}}

// ovnSpells kill the real server, freeze it, and lose a reply.
func ovnSpells(d *domain, server *ovntest.Server) []spell {
	member := server.Members[0]
	outage := func(begin func() (end func() error, err error)) spell {
		return func(ctx context.Context) {
			d.weather.faults.Add(1)
			end, err := begin()
			if <-ctx.Done(); end != nil {
				err = errors.Join(err, end())
			}
			if err != nil {
				d.fail(d.blame(err))
			}
		}
	}
	return []spell{
		outage(func() (func() error, error) { member.Kill(); return member.Start, nil }),
		outage(member.Freeze),
		outage(func() (func() error, error) { server.LoseReply(); return nil, nil }),
	}
}
