package main

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/api/ovnkube"
	"github.com/netclaim/netclaim/egress/api/v1alpha1"
	"github.com/netclaim/netclaim/egress/egresstest"
)

var egressPart = part{
	name: "egress", crds: egresstest.CRDs, run: showEgress,
	addToScheme: egressctrl.AddToScheme,
}

func showEgress(ctx context.Context, s *stage) error {
	fmt.Println("The cluster has OVN-Kubernetes' EgressIP kind, but no plugin that would place addresses.")
	for _, zone := range []string{"east", "west"} {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "gateway-" + zone, Labels: map[string]string{corev1.LabelTopologyZone: zone, "example.com/egress": "true"}},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		}
		if err := s.Client.Create(ctx, node); err != nil {
			return err
		}
	}
	if err := s.start(func(mgr manager.Manager) error { return egressctrl.Setup(mgr, nil, egressctrl.Options{}) }); err != nil {
		return err
	}
	s.suggest("kubectl get egressipams,egressips")

	fmt.Println("\nApplying config/samples/egress.yaml:")
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.Egress)
	if err != nil {
		return err
	}
	published := &ovnkube.EgressIP{}
	for _, obj := range objects {
		if err := s.Client.Create(ctx, obj); err != nil {
			return err
		}
		if obj.GetKind() != "Namespace" {
			continue
		}
		if err := until(ctx, func() bool {
			return s.Client.Get(ctx, client.ObjectKey{Name: egress.EgressIPName(obj.GetName())}, published) == nil
		}); err != nil {
			return err
		}
		fmt.Printf("  EgressIP %-17s %s\n", published.Name, strings.Join(published.Spec.EgressIPs, ", "))
	}
	return showRefusedPin(ctx, s, published.Spec.EgressIPs)
}

func showRefusedPin(ctx context.Context, s *stage, taken []string) error {
	fmt.Println("\nA third namespace pins those same addresses:")
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "latecomer", Annotations: map[string]string{
		egress.NamespaceAnnotation: "office", egress.NamespaceAssociationAnnotation: strings.Join(taken, ","),
	}}}
	if err := s.Client.Create(ctx, ns); err != nil {
		return err
	}
	var pool v1alpha1.EgressIPAM
	if err := until(ctx, func() bool {
		return s.Client.Get(ctx, client.ObjectKey{Name: "office"}, &pool) == nil && len(pool.Status.Problems) > 0
	}); err != nil {
		return err
	}
	fmt.Printf("  %s: %s\n\nThe pool counts:\n", pool.Status.Problems[0].Reason, pool.Status.Problems[0].Message)
	for _, c := range pool.Status.CIDRs {
		fmt.Printf("  %-16s %d used, %d free\n", c.CIDR, c.Used, c.Free)
	}
	return nil
}
