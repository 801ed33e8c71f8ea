package baremetalctrl_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
)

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
