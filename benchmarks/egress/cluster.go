package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	ocpnetv1 "github.com/openshift/api/network/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
)

// Node i is in zone i%2.
const nodes = 6

// A bench is the rig as a cluster with one plugin.
type bench struct {
	*rig.Rig
	plugin egress.Plugin
	// namespaces is how many there are.
	namespaces int
}

func (b *bench) sdn() bool { return b.plugin == egress.OpenShiftSDN }

func named(prefix string, i int) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: fmt.Sprint(prefix, "-", i)}
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func newPool() *v1alpha1.EgressIPAM {
	return &v1alpha1.EgressIPAM{ObjectMeta: metav1.ObjectMeta{Name: "pool"}, Spec: v1alpha1.EgressIPAMSpec{
		TopologyLabel:   "zone",
		CIDRAssignments: []v1alpha1.CIDRAssignment{{CIDR: "10.0.0.0/16", LabelValue: "0"}, {CIDR: "10.1.0.0/16", LabelValue: "1"}},
	}}
}

// prepare makes all but the pool.
func (b *bench) prepare(ctx context.Context, n int) error {
	c, cluster := b.Plane.Client, metav1.ObjectMeta{Name: "cluster"}
	infrastructure := &ocpconfigv1.Infrastructure{ObjectMeta: cluster}
	return errors.Join(
		c.Create(ctx, &ocpconfigv1.Network{ObjectMeta: cluster, Status: ocpconfigv1.NetworkStatus{NetworkType: string(b.plugin)}}),
		c.Create(ctx, infrastructure),
		c.Status().Patch(ctx, infrastructure, merge(`{"status":{"platformStatus":{"type":"BareMetal"}}}`)),
		rig.Each(nodes, func(i int) error {
			node := &corev1.Node{ObjectMeta: named("node", i)}
			node.Labels = map[string]string{"zone": fmt.Sprint(i % 2)}
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
			subnet := &ocpnetv1.HostSubnet{ObjectMeta: named("node", i), Host: node.Name, HostIP: fmt.Sprint("192.0.2.", i+1), Subnet: "10.128.0.0/23"}
			return errors.Join(c.Create(ctx, node), c.Create(ctx, subnet))
		}),
		b.addNamespaces(ctx, n),
	)
}

func (b *bench) addNamespaces(ctx context.Context, n int) error {
	from := b.namespaces
	b.namespaces += n
	return rig.Each(n, func(i int) (err error) {
		ns := &corev1.Namespace{ObjectMeta: named("tenant", from+i)}
		if ns.Annotations = map[string]string{egress.NamespaceAnnotation: "pool"}; b.sdn() {
			err = b.Plane.Client.Create(ctx, &ocpnetv1.NetNamespace{ObjectMeta: named("tenant", from+i), NetName: ns.Name})
		}
		return errors.Join(err, b.Plane.Client.Create(ctx, ns))
	})
}

// served reports whether every namespace has two addresses of its own, each in
// one HostSubnet if they count, and none of those is the avoided one.
func (b *bench) served(ctx context.Context, avoided string) bool {
	var (
		subnets ocpnetv1.HostSubnetList
		objects ovnkube.EgressIPList
		addrs   []string
	)
	if errors.Join(b.Plane.Client.List(ctx, &subnets), b.Plane.Client.List(ctx, &objects)) != nil {
		return false
	}
	for _, h := range subnets.Items {
		if h.Name != avoided {
			addrs = append(addrs, egress.GetHostHostSubnetEgressIPsAsStrings(h.EgressIPs)...)
		}
	}
	for _, e := range objects.Items {
		addrs = append(addrs, e.Spec.EgressIPs...)
	}
	slices.Sort(addrs)
	return len(addrs) == 2*b.namespaces && len(slices.Compact(addrs)) == len(addrs)
}

// place does OVN-Kubernetes' part.
func (b *bench) place(ctx context.Context) error {
	var objects ovnkube.EgressIPList
	if err := b.Plane.Client.List(ctx, &objects); err != nil {
		return err
	}
	return rig.Each(len(objects.Items), func(i int) error {
		e := &objects.Items[i]
		if e.Status != nil {
			return nil
		}
		return b.Plane.Client.Patch(ctx, e, merge(`{"status":{"items":[{"egressIP":%q,"node":"node-0"},{"egressIP":%q,"node":"node-1"}]}}`,
			e.Spec.EgressIPs[0], e.Spec.EgressIPs[1]))
	})
}

// reset stops the operator and empties the cluster.
func (b *bench) reset(ctx context.Context) error {
	b.StopOperator()
	c := b.Plane.Client
	errs := []error{client.IgnoreNotFound(c.Patch(ctx, newPool(), merge(`{"metadata":{"finalizers":null}}`)))}
	errs = append(errs, rig.Each(b.namespaces, func(i int) error {
		var published client.Object = &ovnkube.EgressIP{ObjectMeta: named("egressip-tenant", i)}
		if b.sdn() {
			published = &ocpnetv1.NetNamespace{ObjectMeta: named("tenant", i)}
		}
		return errors.Join(
			c.Delete(ctx, &corev1.Namespace{ObjectMeta: named("tenant", i)}),
			c.SubResource("finalize").Update(ctx, &corev1.Namespace{ObjectMeta: named("tenant", i)}),
			client.IgnoreNotFound(c.Delete(ctx, published)),
		)
	}))
	for _, kind := range []client.Object{newPool(), &corev1.Node{}, &ocpnetv1.HostSubnet{}, &ocpconfigv1.Network{}, &ocpconfigv1.Infrastructure{}} {
		errs = append(errs, c.DeleteAllOf(ctx, kind))
	}
	b.namespaces = 0
	return errors.Join(errs...)
}
