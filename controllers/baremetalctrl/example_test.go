package baremetalctrl_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
	"github.com/netclaim/netclaim/internal/ctrltest"
)

// A tenant's pool borrows a server with a simulated BMC, on a test cluster.
// [Setup]'s example has the manager of a real program, and serves the proxy.
func Example() {
	bmc := redfishtest.NewServer(redfishtest.Options{})
	defer bmc.Close()
	proxy := redfish.NewProxy(redfish.Options{})
	defer proxy.Close()
	cluster := ctrltest.NewCluster(plane, "inventory", "acme")
	if err := baremetalctrl.Setup(cluster.Manager, proxy, baremetalctrl.Options{Namespace: "inventory", ProxyAddress: "bmc-proxy.example.com:8443"}); err != nil {
		log.Panic(err)
	}
	defer cluster.Start()()

	in := func(namespace, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name}
	}
	cluster.Create(
		&corev1.Secret{ObjectMeta: in("inventory", "bmc"), StringData: map[string]string{"username": redfishtest.Username, "password": redfishtest.Password}},
		&corev1.Secret{ObjectMeta: in("inventory", "acme"), StringData: map[string]string{"password": "acme's password"}},
		&corev1.Secret{ObjectMeta: in("acme", "login"), StringData: map[string]string{"password": "acme's password"}},
	)
	cluster.Serve(
		&v1alpha1.Baremetaldef{ObjectMeta: in("inventory", "rack1-1"), Spec: v1alpha1.BaremetaldefSpec{
			BMC:            v1alpha1.BMC{Address: bmc.Address("1"), CredentialsName: "bmc", CABundle: string(bmc.CACert)},
			BootMACAddress: "02:00:00:00:00:01",
		}},
		&v1alpha1.PoolUser{ObjectMeta: in("inventory", "acme"), Spec: v1alpha1.PoolUserSpec{CredentialsName: "acme", MaxHosts: 3}},
		&v1alpha1.Pooldef{ObjectMeta: in("acme", "web"), Spec: v1alpha1.PooldefSpec{User: "acme", CredentialsName: "login", Replicas: 1}},
	)
	host := &metal3.BareMetalHost{ObjectMeta: in("acme", "rack1-1")}
	cluster.Await(host, func() bool { return host.Spec.BMC.Address != "" })
	fmt.Println(host.Spec.BMC.Address) // the tenant never sees the BMC's own
	// Output: redfish-virtualmedia://bmc-proxy.example.com:8443/redfish/v1/Systems/1
}

// This needs a cluster. `make demo` runs the same lines on one of its own.
func ExampleSetup() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{LeaderElection: true, LeaderElectionID: baremetalctrl.LeaderElectionID})
	if err != nil {
		log.Fatal(err)
	}
	certificate, err := tls.LoadX509KeyPair("tls.crt", "tls.key")
	if err != nil {
		log.Fatal(err)
	}
	proxy := redfish.NewProxy(redfish.Options{})
	if err := baremetalctrl.Setup(mgr, proxy, baremetalctrl.Options{
		Namespace:    "inventory",
		ProxyAddress: "bmc-proxy.example.com:8443",
		Serve: func(ctx context.Context) error {
			listener, err := net.Listen("tcp", ":8443")
			if err != nil {
				return err
			}
			return proxy.Serve(ctx, listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
		},
	}); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(ctrl.SetupSignalHandler()))
}

func ExampleOptions_Validate() {
	fmt.Println(baremetalctrl.Options{Namespace: "inventory", ProxyAddress: ":8443"}.Validate())
	// Output: the proxy's address must be the host[:port] at which Ironic reaches it, not ":8443"
}
