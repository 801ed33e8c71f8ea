package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/conditions"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestAVMHasOneAddressWhereverTheOperatorCrashes(t *testing.T) {
	plane := &controllertest.ControlPlane{CRDs: os.DirFS("."), AddToScheme: addToScheme}
	t.Cleanup(func() { must(t, plane.Stop()) })
	plane.Require(t)
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		sim := netboxtest.NewServer(netboxtest.Options{})
		t.Cleanup(sim.Close)
		sim.AddPrefix("192.0.2.0/24")
		vm := &VM{}
		vm.Namespace, vm.Name, vm.Spec.Prefix = plane.Namespace(t), "web", "192.0.2.0/24"
		read := func() error { return plane.Client.Get(t.Context(), client.ObjectKeyFromObject(vm), vm) }
		return controllertest.Scenario{
			Controller: controllertest.Controller{
				Namespaces: []string{vm.Namespace},
				Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
					backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{WrapTransport: wire})
					return errors.Join(err, setup(mgr, backend, "test"))
				},
			},
			Steps: []controllertest.Step{{
				Do:    func() { must(t, plane.Client.Create(t.Context(), vm)) },
				Until: func() error { return expect(read() == nil && conditions.IsReady(vm), vm) },
				Check: func() {
					must(t, expect(vm.Status.Address == "192.0.2.1/32" && len(sim.Objects(netbox.Address)) == 1, vm))
				},
			}, {
				Do:    func() { must(t, plane.Client.Delete(t.Context(), vm)) },
				Until: func() error { return expect(apierrors.IsNotFound(read()), vm) },
				Check: func() { must(t, expect(len(sim.Objects(netbox.Address)) == 0, vm)) },
			}},
		}
	})
}

func expect(holds bool, vm *VM) error {
	if holds {
		return nil
	}
	return fmt.Errorf("not as expected, with status %+v", vm.Status)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
