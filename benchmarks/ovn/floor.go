package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
)

func newVPC(name string) *v1.VPC {
	return &v1.VPC{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1.VPCSpec{CIDRs: []v1.CIDR{block}, Namespaces: []string{namespace}}}
}

func newSubnet(name, vpc string) *v1.Subnet {
	return &v1.Subnet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1.SubnetSpec{VPC: vpc, IPv4PrefixLength: 24}}
}

func (s shape) objects() (all []client.Object) {
	for _, resource := range s.resources() {
		if subnet, ok := resource.(ovn.Subnet); ok {
			all = append(all, newSubnet(subnet.Name, subnet.VPC))
		} else {
			all = append(all, newVPC(resource.ID().Name))
		}
	}
	return all
}

func patch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

// controllerFloor reports the floor in Kubernetes plus one transaction by hand.
func controllerFloor(ctx context.Context, r *rig.Rig, s shape) (floor rig.Cost, err error) {
	hand, err := byHand(ctx, s)
	if err != nil {
		return floor, err
	}
	if _, err := (bench{Rig: r, shape: spread(200)}).floor(ctx); err != nil { // warms the API server
		return floor, err
	}
	floor, err = bench{Rig: r, shape: s}.floor(ctx)
	floor.Requests, floor.Time = 1, floor.Time+hand.Time
	r.Report("floor", s.subnets, floor, "of which OVN "+ms(hand.Time))
	return floor, err
}

// floor creates the resources and makes only the writes to Kubernetes that
// serving them takes: a finalizer and a status. It reads nothing and decides
// nothing. It then removes them, off the clock.
func (b bench) floor(ctx context.Context) (rig.Cost, error) {
	const message = "It is in the northbound database"
	objects := b.objects()
	cost, err := b.Measure(ctx, func() error {
		return rig.Each(len(objects), func(i int) error {
			obj, fields := objects[i], `"logicSwitchName":"sn_default_subnet","cidrs":["10.0.0.0/24"],"gateways":["10.0.0.1"]`
			if i < b.vpcs {
				fields = `"logicRouterName":"vpc"`
			}
			return errors.Join(
				b.Plane.Client.Create(ctx, obj),
				b.Metered.Patch(ctx, obj, patch(`{"metadata":{"finalizers":[%q]}}`, ovn.SubnetFinalizer)),
				b.Metered.Status().Patch(ctx, obj, patch(`{"status":{%s,"state":"active","observedGeneration":1,"conditions":[`+
					`{"type":"Ready","status":"True","reason":"Programmed","message":%q,"observedGeneration":1,"lastTransitionTime":%q}]}}`,
					fields, message, time.Now().UTC().Format(time.RFC3339))))
		})
	}, func() bool { return true })
	return cost, errors.Join(err, rig.Each(len(objects), func(i int) error {
		return errors.Join(b.Plane.Client.Patch(ctx, objects[i], patch(`{"metadata":{"finalizers":null}}`)), b.Plane.Client.Delete(ctx, objects[i]))
	}))
}
