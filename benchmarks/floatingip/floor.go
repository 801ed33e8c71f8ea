package main

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

// floor makes, with no operator, only the writes that a Set's life needs for
// each node: its address, two children, their statuses, and an event each way.
func (b *bench) floor(ctx context.Context) (up, down rig.Cost, err error) {
	var (
		n          = len(b.ports)
		fips       = make([]v1beta1.FloatingIP, n)
		associates = make([]v1beta1.FloatingIPAssociate, n)
		addresses  = make([]floatingip.Address, n)
		slots      = make(chan struct{}, floatingip.DefaultWrites)
		unfinalize = client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
	)
	inNeutron := func(write func() error) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		return write()
	}
	ready := func(obj conditions.ObjectWithConditions) error {
		conditions.Set(obj, conditions.True(conditions.Ready, "Attached", "The address is attached"))
		return b.Metered.Status().Update(ctx, obj)
	}
	event := func() error {
		return b.Metered.Create(ctx, &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: b.load, GenerateName: "floor-"}, InvolvedObject: corev1.ObjectReference{Namespace: b.load},
		})
	}
	measure := func(each func(i int) error) (rig.Cost, error) {
		return b.Measure(ctx, func() error { return rig.Each(n, each) }, func() bool { return true })
	}
	if err := b.metered.Login(ctx); err != nil {
		return up, down, err
	}
	if up, err = measure(func(i int) error {
		fip, associate, name := &fips[i], &associates[i], b.nodeName(i)
		fip.Namespace, fip.Name, fip.Finalizers, fip.Spec.Network = b.load, name, []string{v1beta1.FloatingIPFinalizer}, b.public.Name
		associate.Namespace, associate.Name, associate.Spec.FloatingIP, associate.Spec.Node = b.load, name, name, name
		return errors.Join(b.Metered.Create(ctx, fip), b.Metered.Create(ctx, associate), inNeutron(func() (err error) {
			addresses[i], err = b.metered.Create(ctx, floatingip.Address{NetworkID: b.public.ID, At: floatingip.Endpoint{PortID: b.ports[i].ID}}, "")
			return err
		}), ready(fip), ready(associate), event())
	}); err != nil {
		return up, down, err
	}
	down, err = measure(func(i int) error {
		return errors.Join(b.Metered.Delete(ctx, &associates[i]), b.Metered.Delete(ctx, &fips[i]),
			inNeutron(func() error { return b.metered.Delete(ctx, addresses[i]) }), b.Metered.Patch(ctx, &fips[i], unfinalize), event())
	})
	return up, down, err
}
