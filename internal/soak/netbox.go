package main

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/internal/invariant"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

var netboxDomain = &domain{name: "netbox", types: runtime.SchemeBuilder{v1.AddToScheme}, setUp: func(_ context.Context, d *domain) error {
	const hosts, networks = "10.0.0.0/22", "10.1.0.0/16"
	sim := d.startNetBox(
		netboxtest.Object{Kind: netbox.Prefix, Value: hosts},
		netboxtest.Object{Kind: netbox.Prefix, Value: networks},
		netboxtest.Object{Kind: netbox.Prefix, Value: "10.1.0.32/28", Description: "a person's"},
		netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.3/22", Description: "a person's"},
		netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.9/22-10.0.0.12/22", Description: "a person's", Populated: true},
	)
	d.args, d.env = []string{"--instance=" + instance}, []string{"NETBOX_HOST=" + sim.URL, "AUTH_TOKEN=" + netboxtest.Token}

	describe := func(int) string { return fmt.Sprintf(`{"spec":{"description":"edit %d"}}`, d.rand.Uint32()) }
	d.vary("address", 16, func(name string, _ int) []client.Object {
		return objects(&v1.IpAddressClaim{ObjectMeta: d.meta(name), Spec: v1.IpAddressClaimSpec{ParentPrefix: hosts}})
	}, describe)
	d.vary("range", 8, func(name string, _ int) []client.Object {
		return objects(&v1.IpRangeClaim{ObjectMeta: d.meta(name), Spec: v1.IpRangeClaimSpec{ParentPrefix: hosts, Size: pick(d.rand, 2, 5)}})
	}, describe)
	d.vary("prefix", 8, func(name string, _ int) []client.Object {
		return objects(&v1.PrefixClaim{ObjectMeta: d.meta(name), Spec: v1.PrefixClaimSpec{ParentPrefix: networks, PrefixLength: pick(d.rand, "/26", "/28")}})
	}, describe)
	d.vary("given", 4, func(name string, slot int) []client.Object {
		return objects(&v1.IpAddress{ObjectMeta: d.meta(name), Spec: v1.IpAddressSpec{IpAddress: fmt.Sprintf("192.0.2.%d/24", slot+1)}})
	}, describe)

	d.rules = invariant.NetBoxRules(d.name)
	d.ready = []client.ObjectList{&v1.IpAddressClaimList{}, &v1.PrefixClaimList{}, &v1.IpRangeClaimList{}, &v1.IpAddressList{}, &v1.PrefixList{}, &v1.IpRangeList{}}
	d.atRest = func(ctx context.Context) error { return invariant.NetBox(ctx, d.Client, sim, d.name) }
	return nil
}}

// startNetBox returns a simulator in the domain's weather, with others' objects.
func (d *domain) startNetBox(foreign ...netboxtest.Object) *netboxtest.Server {
	sim := netboxtest.NewServer(netboxtest.Options{})
	d.atEnd(sim.Close)
	sim.SetFault(d.weather.overHTTP(late))
	for i, o := range foreign {
		foreign[i] = sim.Add(o)
	}
	d.foreign = func(context.Context) (text string, _ error) {
		for _, planted := range foreign {
			for _, o := range sim.Objects(planted.Kind) {
				if o.ID == planted.ID || o.Value == planted.Value {
					text += fmt.Sprintf("%+v\n", o)
				}
			}
		}
		return text, nil
	}
	return sim
}
