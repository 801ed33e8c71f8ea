package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/ovnctrl"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/northbound"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

var ovnPart = part{name: "ovn", addToScheme: v1.AddToScheme, run: func(ctx context.Context, s *stage) error {
	server, err := ovntest.NewServer(ovntest.Options{Northd: true})
	if errors.Is(err, ovntest.ErrNotInstalled) {
		fmt.Printf("Left out: %v\n", ovntest.ErrNotInstalled)
		return nil
	} else if err != nil {
		return err
	}
	s.atEnd(server.Close)

	// This is all that an operator needs to embed the controllers.
	db, err := northbound.New(server.Address, northbound.Options{})
	if err != nil {
		return err
	}
	s.atEnd(db.Close)
	if err := s.start(func(mgr manager.Manager) error { return ovnctrl.Setup(mgr, db, ovnctrl.Options{Instance: "demo"}) }); err != nil {
		return err
	}
	s.suggest("kubectl get vpcs,subnets,routetables,underlaynetworks")
	s.suggest("ovn-nbctl --db=" + server.Members[0].Unix + " show")

	tour := ovnTour{s.Client, server}
	if err := tour.apply(ctx); err != nil {
		return err
	}
	if err := tour.trace(); err != nil {
		return err
	}
	return tour.damage(ctx)
}}

// An ovnTour does what a user would do with kubectl, ovn-nbctl and ovn-trace.
type ovnTour struct {
	client client.Client
	ovn    *ovntest.Server
}

func (t ovnTour) apply(ctx context.Context) error {
	objects, err := controllertest.Decode[unstructured.Unstructured](samples.OVN)
	if err != nil {
		return err
	}
	fmt.Println("Applying config/samples/ovn.yaml to a real OVN:")
	for _, obj := range objects {
		if err := t.client.Create(ctx, obj); err != nil {
			return err
		}
	}
	for _, obj := range objects {
		if err := until(ctx, func() bool {
			err := t.client.Get(ctx, client.ObjectKeyFromObject(obj), obj)
			state, _, _ := unstructured.NestedString(obj.Object, "status", "state")
			return err == nil && state == string(v1.ACTIVE)
		}); err != nil {
			return fmt.Errorf("%s did not become active (%w); its status is %v", obj.GetName(), err, obj.Object["status"])
		}
		cidrs, _, _ := unstructured.NestedStringSlice(obj.Object, "status", "cidrs")
		uplink, _, _ := unstructured.NestedStringSlice(obj.Object, "status", "uplinkAddresses")
		fmt.Printf("  %-15s %-8s %s\n", obj.GetKind(), obj.GetName(), strings.Join(append(append([]string{"active"}, cidrs...), uplink...), " "))
	}
	return nil
}

func (t ovnTour) trace() error {
	web, errWeb := t.ovn.AddPort("sn_default_web", "web-1", "10.0.1.5", "fd00:0:0:1::5")
	db, errDB := t.ovn.AddPort("sn_default_db", "db-1", "10.0.0.5", "fd00::5")
	other, errOther := t.ovn.AddPort("sn_default_other", "other-1", "10.0.1.5")
	if err := errors.Join(errWeb, errDB, errOther); err != nil {
		return err
	}
	fmt.Println("\nAttaching a workload to each subnet, and following packets with ovn-trace:")
	for _, p := range []struct {
		from            ovntest.Port
		to, want, about string
	}{
		{web, "10.0.0.5", "db-1", "same VPC"},
		{web, "fd00::5", "db-1", "same VPC, IPv6"},
		{other, "10.0.0.5", "", "other VPC"},
		{db, "192.0.2.53", "ln_public", "route table"},
		{db, "172.16.99.1", "", "blackhole"},
		{web, "198.51.100.7", "ln_public", "uplink"},
	} {
		trace, err := t.ovn.Trace(ovntest.Packet{From: p.from, To: p.to})
		if err != nil || trace.Port != p.want {
			return errors.Join(err, fmt.Errorf("a packet from %s to %s should reach %q:\n%s", p.from.Name, p.to, p.want, trace.Text))
		}
		fate := "dropped"
		if trace.Port != "" {
			fate = "leaves through " + trace.Port
		}
		fmt.Printf("  %-15s %-8s to %-13s %s\n", p.about, p.from.Name, p.to, fate)
	}
	return nil
}

func (t ovnTour) damage(ctx context.Context) error {
	before, err := t.ovn.Nbctl("lrp-list", "red")
	if err != nil {
		return err
	}
	fmt.Println("\nDeleting the router red by hand.")
	if _, err := t.ovn.Nbctl("lr-del", "red"); err != nil {
		return err
	}
	ports := strings.Count(before, "(")
	if err := until(ctx, func() bool { after, _ := t.ovn.Nbctl("lrp-list", "red"); return strings.Count(after, "(") == ports }); err != nil {
		return fmt.Errorf("the router did not come back: %w", err)
	}
	fmt.Printf("It is back, with its %d ports.\n", ports)
	return nil
}
