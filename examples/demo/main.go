// Command demo starts a kube-apiserver and a simulated NetBox on loopback, and
// has the NetBox controllers serve the sample claims. Run it with `make demo`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func main() {
	stay := flag.Bool("stay", false, "stay up until interrupted, for kubectl")
	flag.Parse()
	if err := run(signals.SetupSignalHandler(), *stay); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stay bool) (err error) {
	fmt.Println("Starting kube-apiserver and a simulated NetBox.")
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	sim.AddPrefix("198.51.100.0/24")
	sim.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "2001:db8::/48", Tenant: "Example"})

	plane := &controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	if err := plane.Start(); err != nil {
		return err
	}

	// This is all that an operator needs to embed the controllers.
	mgr, err := manager.New(plane.Config, manager.Options{Scheme: runtime.NewScheme(), Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		return err
	}
	if err := netboxctrl.Setup(mgr, backend, netboxctrl.Options{Instance: "demo"}); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx); stop() }()
	defer func() { stop(); err = errors.Join(err, <-ended) }()

	if err := (tour{plane.Client, sim}).run(ctx); err != nil || !stay {
		return err
	}
	return stayUp(ctx, plane.Kubeconfig, sim.URL)
}

func stayUp(ctx context.Context, kubeconfig []byte, netboxURL string) error {
	dir, err := os.MkdirTemp("", "netclaim-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		return err
	}
	fmt.Printf(`
Staying up until Ctrl-C. In another terminal:

  export KUBECONFIG=%s PATH=%s:$PATH
  kubectl get ipaddressclaims,prefixclaims,iprangeclaims
  curl -H 'Authorization: Token %s' %s/api/ipam/ip-addresses/
`, path, os.Getenv("KUBEBUILDER_ASSETS"), netboxtest.Token, netboxURL)
	<-ctx.Done()
	return nil
}
