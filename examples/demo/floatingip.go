package main

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
)

var floatingipPart = part{name: "floatingip", addToScheme: v1beta1.AddToScheme, run: func(ctx context.Context, s *stage) error {
	sim := neutrontest.NewServer(neutrontest.Options{})
	s.atEnd(sim.Close)
	public, private := sim.AddExternalNetwork("public", "203.0.113.0/24"), sim.AddNetwork("private", "10.0.0.0/24")
	sim.AddRouter(public, private)

	// This is all that an operator needs to embed the controllers.
	config, err := neutron.FromEnv(sim.Getenv)
	if err != nil {
		return err
	}
	backend, err := neutron.New(config)
	if err != nil {
		return err
	}
	if err := s.start(func(mgr manager.Manager) error {
		return floatingipctrl.Setup(mgr, backend, floatingipctrl.Options{Instance: "demo"})
	}); err != nil {
		return err
	}
	s.suggest("kubectl get floatingipsets,floatingips,floatingipassociates")
	return floatingipTour{s.Client, sim, private}.run(ctx)
}}

// A floatingipTour does what a user and an autoscaler would do.
type floatingipTour struct {
	client  client.Client
	neutron *neutrontest.Server
	private floatingip.Network
}

func (t floatingipTour) run(ctx context.Context) error {
	resources, err := controllertest.Decode[unstructured.Unstructured](samples.FloatingIP)
	if err != nil {
		return err
	}
	fmt.Println("Applying config/samples/floatingip.yaml to three nodes:")
	for _, node := range [][2]string{{"bastion-1", "bastion"}, {"ingress-1", "ingress"}, {"ingress-2", "ingress"}} {
		if err := t.join(ctx, node[0], node[1]); err != nil {
			return err
		}
	}
	for _, resource := range resources {
		resource.SetNamespace("default")
		if err := t.client.Create(ctx, resource); err != nil {
			return err
		}
	}
	before, err := t.show(ctx, "bastion-1", "ingress-1", "ingress-2")
	if err != nil {
		return err
	}

	fmt.Println("\nNode ingress-1 leaves. The Set retains its address:")
	if err := t.client.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "ingress-1"}}); err != nil {
		return err
	}
	if _, err := t.show(ctx, "", "bastion-1", "ingress-2"); err != nil {
		return err
	}

	fmt.Println("\nNode ingress-3 joins:")
	if err := t.join(ctx, "ingress-3", "ingress"); err != nil {
		return err
	}
	after, err := t.show(ctx, "bastion-1", "ingress-2", "ingress-3")
	if err != nil {
		return err
	}
	if before["ingress-1"] != after["ingress-3"] {
		return fmt.Errorf("ingress-3 has the floating IP %s, and not %s", after["ingress-3"], before["ingress-1"])
	}
	fmt.Println("\nIt got the same address, so allow-lists keep working.")
	return nil
}

// join starts a server and adds its node. Both have the same name here.
func (t floatingipTour) join(ctx context.Context, name, role string) error {
	t.neutron.AddPort(t.private, name)
	return t.client.Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"node-role.kubernetes.io/" + role: ""}},
		Spec:       corev1.NodeSpec{ProviderID: "openstack:///" + name},
	})
}

// show waits until Neutron has one address for each server, where "" is none.
// It prints them and returns their IDs.
func (t floatingipTour) show(ctx context.Context, want ...string) (map[string]string, error) {
	var servers []string
	if err := until(ctx, func() bool {
		servers = nil
		for _, a := range t.neutron.Addresses() {
			servers = append(servers, a.At.Server)
		}
		slices.Sort(servers)
		return slices.Equal(servers, want)
	}); err != nil {
		return nil, fmt.Errorf("the addresses are on %q, and not %q: %w", servers, want, err)
	}
	ids := map[string]string{}
	for _, a := range t.neutron.Addresses() {
		if ids[a.At.Server] = a.ID; a.At.Server == "" {
			fmt.Printf("  %-13s spare\n", a.IP)
		} else {
			fmt.Printf("  %-13s on %s (%s)\n", a.IP, a.At.Server, a.At.FixedIP)
		}
	}
	return ids, nil
}
