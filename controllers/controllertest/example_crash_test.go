package controllertest_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// TestMain stops it.
var plane = &controllertest.ControlPlane{}

// setup adds the controller under test, which puts an address into each ConfigMap.
func setup(mgr manager.Manager, backend netbox.Backend) error {
	addresses, err := netbox.NewClient(backend, netbox.Options{Instance: "test"})
	if err != nil {
		return err
	}
	sync := func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		m := &corev1.ConfigMap{}
		if err := mgr.GetClient().Get(ctx, req.NamespacedName, m); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		owner := netbox.Owner{Namespace: m.Namespace, Name: m.Name}
		got, err := addresses.Claim(ctx, netbox.Claim{Owner: owner, Kind: netbox.Address, Parent: "192.0.2.0/24"})
		if err != nil || m.Data["address"] == got.Value.String() {
			return reconcile.Result{}, err
		}
		m.Data = map[string]string{"address": got.Value.String()}
		return reconcile.Result{}, mgr.GetClient().Update(ctx, m)
	}
	return builder.ControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(sync))
}

// oneAddress starts afresh for each crash.
func oneAddress(t *testing.T) controllertest.Scenario {
	sim := netboxtest.NewServer(netboxtest.Options{})
	t.Cleanup(sim.Close)
	sim.AddPrefix("192.0.2.0/24")
	m := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: plane.Namespace(t), Name: "web"}}
	return controllertest.Scenario{
		Controller: controllertest.Controller{
			Namespaces: []string{m.Namespace},
			Setup: func(mgr manager.Manager, wire func(http.RoundTripper) http.RoundTripper) error {
				backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{WrapTransport: wire})
				if err != nil {
					return err
				}
				return setup(mgr, backend)
			},
		},
		Steps: []controllertest.Step{{
			Do: func() {
				if err := plane.Client.Create(t.Context(), m); err != nil {
					t.Fatal(err)
				}
			},
			Until: func() error {
				if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(m), m); err != nil || m.Data["address"] != "" {
					return err
				}
				return fmt.Errorf("%s has no address", m.Name)
			},
			Check: func() {
				if held := sim.Objects(netbox.Address); len(held) != 1 || held[0].Value != m.Data["address"] {
					t.Errorf("NetBox has %+v, want only %s", held, m.Data["address"])
				}
			},
		}},
	}
}

// The controller is crashed after its write to NetBox, then after its write to
// Kubernetes, and must end with one address each time.
func ExampleControlPlane_Crash() {
	_ = func(t *testing.T) { // the body of a test
		plane.Require(t)
		plane.Crash(t, oneAddress)
	}
}
