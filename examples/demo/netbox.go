package main

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

var netboxPart = part{name: "netbox", addToScheme: v1.AddToScheme, run: func(ctx context.Context, s *stage) error {
	sim := netboxtest.NewServer(netboxtest.Options{})
	s.atEnd(sim.Close)
	sim.AddPrefix("192.0.2.0/24")
	sim.AddPrefix("198.51.100.0/24")
	sim.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "2001:db8::/48", Tenant: "Example"})

	// This is all that an operator needs to embed the controllers.
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		return err
	}
	if err := s.start(func(mgr manager.Manager) error {
		return netboxctrl.Setup(mgr, backend, netboxctrl.Options{Instance: "demo"})
	}); err != nil {
		return err
	}
	s.suggest("kubectl get ipaddressclaims,prefixclaims,iprangeclaims")
	s.suggest(fmt.Sprintf("curl -H 'Authorization: Token %s' %s/api/ipam/ip-addresses/", netboxtest.Token, sim.URL))
	return netboxTour{s.Client, sim}.run(ctx)
}}

// A netboxTour does what a user would do with kubectl.
type netboxTour struct {
	client client.Client
	netbox *netboxtest.Server
}

var valueFields = map[string]string{"IpAddressClaim": "ipAddress", "PrefixClaim": "prefix", "IpRangeClaim": "ipRange"}

func (t netboxTour) run(ctx context.Context) error {
	claims, err := controllertest.Decode[unstructured.Unstructured](samples.NetBox)
	if err != nil {
		return err
	}
	fmt.Println("Applying config/samples/netbox.yaml:")
	var preserved *unstructured.Unstructured
	var first string
	for _, claim := range claims {
		claim.SetNamespace("default")
		value, err := t.apply(ctx, claim.DeepCopy())
		if err != nil {
			return err
		}
		if keep, _, _ := unstructured.NestedBool(claim.Object, "spec", "preserveInNetbox"); keep {
			preserved, first = claim, value
		}
	}

	fmt.Printf("\nDeleting %s, which has preserveInNetbox. NetBox still has:\n", preserved.GetName())
	if err := t.client.Delete(ctx, preserved); err != nil {
		return err
	}
	if err := until(ctx, func() bool {
		return apierrors.IsNotFound(t.client.Get(ctx, client.ObjectKeyFromObject(preserved), &v1.IpAddress{}))
	}); err != nil {
		return err
	}
	for _, o := range t.netbox.Objects(netbox.Address) {
		fmt.Printf("  %-15s %.45s...\n", o.Value, o.Description)
	}

	fmt.Println("\nApplying it again:")
	again, err := t.apply(ctx, preserved)
	if err != nil {
		return err
	}
	if again != first {
		return fmt.Errorf("the claim had %s and now has %s", first, again)
	}
	fmt.Println("\nIt got the same address back.")
	return nil
}

// apply creates a claim, waits for its value and prints it.
func (t netboxTour) apply(ctx context.Context, claim *unstructured.Unstructured) (value string, err error) {
	if err := t.client.Create(ctx, claim); err != nil {
		return "", err
	}
	if err := until(ctx, func() bool {
		if t.client.Get(ctx, client.ObjectKeyFromObject(claim), claim) == nil {
			value, _, _ = unstructured.NestedString(claim.Object, "status", valueFields[claim.GetKind()])
		}
		return value != ""
	}); err != nil {
		return "", fmt.Errorf("%s got no value (%w); its status is %v", claim.GetName(), err, claim.Object["status"])
	}
	fmt.Printf("  %-15s %-15s %s\n", claim.GetKind(), claim.GetName(), value)
	return value, nil
}
