package main

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/config/samples"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// A tour does what a user would do with kubectl.
type tour struct {
	client client.Client
	netbox *netboxtest.Server
}

var valueFields = map[string]string{"IpAddressClaim": "ipAddress", "PrefixClaim": "prefix", "IpRangeClaim": "ipRange"}

func (t tour) run(ctx context.Context) error {
	claims, err := controllertest.Decode[unstructured.Unstructured](samples.NetBox)
	if err != nil {
		return err
	}
	fmt.Println("\nApplying config/samples/netbox.yaml:")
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
func (t tour) apply(ctx context.Context, claim *unstructured.Unstructured) (value string, err error) {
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

func until(ctx context.Context, condition func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return condition(), nil })
}
