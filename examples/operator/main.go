// Command operator gives each VM, a kind of its own, an address from NetBox.
// Apply crd.yaml, and set NETBOX_HOST, AUTH_TOKEN and INSTANCE: a name that no
// other cluster on this NetBox has, or their VMs would share addresses.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/controllers"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

func main() {
	ctrl.SetLogger(zap.New())
	backend, err := netboxapi.New(os.Getenv("NETBOX_HOST"), os.Getenv("AUTH_TOKEN"), netboxapi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: "0"}})
	if err != nil {
		log.Fatal(err)
	}
	if err := setup(mgr, backend, os.Getenv("INSTANCE")); err != nil {
		log.Fatal(err)
	}
	if err := mgr.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

func setup(mgr ctrl.Manager, backend netbox.Backend, instance string) error {
	client, err := netbox.NewClient(backend, netbox.Options{Instance: instance})
	if err = errors.Join(err, addToScheme(mgr.GetScheme())); err != nil {
		return err
	}
	loop := &controllers.Loop[*VM]{
		Finalizer: "example.com/address",
		Sync: func(ctx context.Context, vm *VM) controllers.Outcome {
			got, err := client.Claim(ctx, claimOf(vm))
			switch {
			case errors.Is(err, netbox.ErrInvalid):
				return controllers.Invalid("InvalidSpec", err)
			case netbox.MayClear(err):
				return controllers.Waiting("NoAddress", err.Error())
			case err != nil:
				return controllers.Failed("NetBoxError", err)
			}
			vm.Status.Address = got.Value.String()
			outcome := controllers.Done("Assigned", "The address is in NetBox")
			if client.Unsettled(netbox.Address, claimOf(vm).Owner) {
				return outcome.After(5 * time.Second) // a request that got no answer may yet land
			}
			return outcome
		},
		Finalize: func(ctx context.Context, vm *VM) controllers.Outcome {
			if err := client.Release(ctx, claimOf(vm)); err != nil && !errors.Is(err, netbox.ErrInvalid) {
				return controllers.Failed("NotReleased", err)
			}
			return controllers.Done("", "")
		},
	}
	return loop.SetupWithManager(mgr)
}

// claimOf uses only what cannot change, or an edit would leak the old address.
func claimOf(vm *VM) netbox.Claim {
	return netbox.Claim{Owner: netbox.Owner{Namespace: vm.Namespace, Name: vm.Name}, Kind: netbox.Address, Parent: vm.Spec.Prefix}
}
