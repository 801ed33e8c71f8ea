package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/invariant"
)

var floatingipDomain = &domain{name: "floatingip", types: runtime.SchemeBuilder{v1beta1.AddToScheme}, setUp: func(_ context.Context, d *domain) error {
	sim := neutrontest.NewServer(neutrontest.Options{})
	d.atEnd(sim.Close)
	sim.SetFault(d.weather.overHTTP(late))
	public, partner := sim.AddExternalNetwork("public", "203.0.113.0/24"), sim.AddExternalNetwork("partner", "198.51.100.0/24")
	private := sim.AddNetwork("private", "10.0.0.0/16")
	sim.AddRouter(public, private)
	sim.AddRouter(partner, private)
	foreign := []string{
		sim.AddAddress(public, sim.AddPort(private, "stranger").ID, "").ID,
		sim.AddAddress(public, "", floatingip.Mark{Owner: floatingip.Owner{Instance: "other", Namespace: d.name, Name: "web"}}.String()).ID,
	}
	d.args, d.env = []string{"--instance=" + instance}, sim.Environ()

	// Each node is a new server, also under an old name.
	servers := 0
	node := func(name string, labels map[string]string) *corev1.Node {
		servers++
		port := sim.AddPort(private, fmt.Sprint("server-", servers))
		n := &corev1.Node{ObjectMeta: named(name), Spec: corev1.NodeSpec{ProviderID: "openstack:///" + port.Server}}
		n.Labels = labels
		return n
	}
	set := func(name, network, label string) *v1beta1.FloatingIPSet {
		return &v1beta1.FloatingIPSet{ObjectMeta: d.meta(name), Spec: v1beta1.FloatingIPSetSpec{
			NodeSelector: map[string]string{label: "yes"}, Allocation: v1beta1.Allocation{Network: network},
		}}
	}
	either := func() string { return pick(d.rand, "yes", "no") }
	d.vary("worker", 12, func(name string, _ int) []client.Object {
		return objects(node(name, map[string]string{"a": either(), "b": either()}))
	}, func(int) string { return fmt.Sprintf(`{"metadata":{"labels":{"a":%q,"b":%q}}}`, either(), either()) })

	// One Set stays and at times retains its addresses; another comes and goes.
	edge := set("edge", public.Name, "a")
	d.fixed = objects(edge)
	d.edit(edge, func() string { return fmt.Sprintf(`{"spec":{"nodeSelector":{"a":%q}}}`, either()) })
	d.edit(edge, func() string {
		return fmt.Sprintf(`{"spec":{"reclaimPolicy":%q}}`, pick(d.rand, v1beta1.Delete, v1beta1.Retain))
	})
	// Only under Retain does a Set answer for all that it has ever retained.
	d.afterLoad = func(ctx context.Context) error { return d.patch(ctx, edge, `{"spec":{"reclaimPolicy":"Retain"}}`) }
	d.tidy = func(ctx context.Context) error {
		return errors.Join(d.patch(ctx, edge, `{"spec":{"reclaimPolicy":"Delete"}}`), d.settle(ctx))
	}
	d.vary("set", 1, func(name string, _ int) []client.Object { return objects(set(name, partner.Name, "b")) },
		func(int) string { return fmt.Sprintf(`{"spec":{"nodeSelector":{"b":%q}}}`, either()) })

	// Each single address moves between two nodes of its own.
	const singles = 4
	for i := range 2 * singles {
		d.fixed = append(d.fixed, node(fmt.Sprint("bastion-", i), nil))
	}
	bastion := func(slot int) string { return fmt.Sprint("bastion-", 2*slot+d.rand.IntN(2)) }
	d.vary("single", singles, func(name string, slot int) []client.Object {
		return objects(
			&v1beta1.FloatingIPAssociate{ObjectMeta: d.meta(name), Spec: v1beta1.FloatingIPAssociateSpec{FloatingIP: name, Node: bastion(slot)}},
			&v1beta1.FloatingIP{ObjectMeta: d.meta(name), Spec: v1beta1.FloatingIPSpec{Allocation: v1beta1.Allocation{Network: public.Name}}},
		)
	}, func(slot int) string { return fmt.Sprintf(`{"spec":{"node":%q}}`, bastion(slot)) })

	d.rules = invariant.FloatingIPRules(d.name)
	d.ready = []client.ObjectList{&v1beta1.FloatingIPSetList{}, &v1beta1.FloatingIPList{}, &v1beta1.FloatingIPAssociateList{}}
	d.atRest = func(ctx context.Context) error { return invariant.FloatingIP(ctx, d.Client, sim, instance, d.name) }
	d.foreign = func(context.Context) (string, error) {
		return fmt.Sprintf("%+v", slices.DeleteFunc(sim.Addresses(), func(a floatingip.Address) bool { return !slices.Contains(foreign, a.ID) })), nil
	}
	return nil
}}
