package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

var clusterapiPart = part{name: "clusterapi", crds: capicrd.FS, addToScheme: clusterapictrl.AddToScheme, run: func(ctx context.Context, s *stage) error {
	sim := netboxtest.NewServer(netboxtest.Options{})
	s.atEnd(sim.Close)
	sim.AddPrefix("203.0.113.0/24")
	if err := s.start(func(mgr manager.Manager) error { return clusterapictrl.Setup(mgr, nil, clusterapictrl.Options{}) }); err != nil {
		return err
	}
	s.suggest("kubectl get ippools,globalippools,ipaddresses.ipam.cluster.x-k8s.io")
	if err := s.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "netbox"},
		StringData: map[string]string{v1alpha1.SecretURLKey: sim.URL, v1alpha1.SecretTokenKey: netboxtest.Token},
	}); err != nil {
		return err
	}
	return clusterapiTour{s.Client, sim}.run(ctx)
}}

// A clusterapiTour does what a user and an infrastructure provider would do.
type clusterapiTour struct {
	client client.Client
	netbox *netboxtest.Server
}

func (t clusterapiTour) run(ctx context.Context) error {
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.ClusterAPI)
	if err != nil {
		return err
	}
	fmt.Println("Applying config/samples/clusterapi.yaml:")
	byName := map[string]*unstructured.Unstructured{}
	for _, obj := range objects {
		obj.SetNamespace("default")
		byName[obj.GetName()] = obj
		if _, err := t.apply(ctx, obj.DeepCopy()); err != nil {
			return err
		}
	}

	fmt.Println("\nThe simulated NetBox has the gateway and the claim:")
	for _, o := range t.netbox.Objects(netbox.Address) {
		fmt.Printf("  %-15s %.45s...\n", o.Value, o.Description)
	}

	var v6 v1alpha1.GlobalIPPool
	if err := until(ctx, func() bool {
		return t.client.Get(ctx, client.ObjectKey{Name: "nodes-v6"}, &v6) == nil && v6.Status.Addresses.Used == "1"
	}); err != nil {
		return fmt.Errorf("the pool does not count its claim (%w); its status is %+v", err, v6.Status)
	}
	fmt.Printf("\nnodes-v6 has %s addresses, and %s are free.\n", v6.Status.Addresses.Total, v6.Status.Addresses.Free)

	fmt.Println("\nReplacing worker-0 with worker-1. The old address cools for five minutes, so it gets the next:")
	old, next := byName["worker-0"], byName["worker-0"].DeepCopy()
	if err := t.client.Delete(ctx, old); err != nil {
		return err
	}
	if err := until(ctx, func() bool { return apierrors.IsNotFound(t.client.Get(ctx, client.ObjectKeyFromObject(old), old)) }); err != nil {
		return err
	}
	next.SetName("worker-1")
	got, err := t.apply(ctx, next)
	if want := "192.0.2.12"; err == nil && got != want {
		err = fmt.Errorf("worker-1 got %s, not %s", got, want)
	}
	return err
}

// apply creates a resource. For a claim, it waits for the address and prints it.
func (t clusterapiTour) apply(ctx context.Context, obj *unstructured.Unstructured) (string, error) {
	if err := t.client.Create(ctx, obj); err != nil || obj.GetKind() != "IPAddressClaim" {
		return "", err
	}
	var address ipamv1.IPAddress
	if err := until(ctx, func() bool { return t.client.Get(ctx, client.ObjectKeyFromObject(obj), &address) == nil }); err != nil {
		return "", fmt.Errorf("%s got no address: %w", obj.GetName(), err)
	}
	spec := address.Spec
	fmt.Printf("  %-17s %-16s via %-12s from %s %s\n", obj.GetName(), fmt.Sprint(spec.Address, "/", *spec.Prefix), spec.Gateway, spec.PoolRef.Kind, spec.PoolRef.Name)
	return spec.Address, nil
}
