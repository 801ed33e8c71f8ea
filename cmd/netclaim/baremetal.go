package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync/atomic"

	metal3 "github.com/metal3-io/baremetal-operator/apis/metal3.io/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/baremetal/api/v1alpha1"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/controllers/baremetalctrl"
)

func baremetalCommand(r *runner) *cobra.Command {
	var (
		opts                    baremetalctrl.Options
		bind, certFile, keyFile string
	)
	cmd := &cobra.Command{
		Use:   "baremetal --proxy-address HOST[:PORT] --proxy-cert FILE --proxy-key FILE",
		Short: "Lend Metal3 hosts to tenants' pools, behind a Redfish proxy",
		Long: `Lend Metal3 hosts to tenants' pools, behind a Redfish proxy.

Only the leader serves the proxy, and /readyz passes only while it does.`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Namespace, "namespace", "", "namespace of the Baremetaldefs and PoolUsers (default POD_NAMESPACE)")
	flags.StringVar(&opts.ProxyAddress, "proxy-address", "", "host[:port] at which Ironic reaches the proxy (required)")
	flags.StringVar(&bind, "proxy-bind-address", ":8443", "address that the proxy listens on")
	flags.StringVar(&certFile, "proxy-cert", "", "PEM file with the proxy's certificate, read again when it changes (required)")
	flags.StringVar(&keyFile, "proxy-key", "", "PEM file with its key (required)")
	flags.BoolVar(&opts.DisableProxyVerification, "disable-proxy-verification", false, "have new BareMetalHosts accept any certificate from the proxy")
	flags.DurationVar(&opts.ReleaseDeadline, "release-deadline", baremetalctrl.DefaultReleaseDeadline, "how long a tenant keeps its access while Metal3 deletes a host")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch opts.Namespace = cmp.Or(opts.Namespace, os.Getenv("POD_NAMESPACE")); {
		case opts.Namespace == "":
			return errors.New("--namespace, or POD_NAMESPACE, must say where the Baremetaldefs and PoolUsers are")
		case opts.ProxyAddress == "" || certFile == "" || keyFile == "":
			return errors.New("--proxy-address, --proxy-cert and --proxy-key are required: tenants reach their BMCs through the proxy, over TLS")
		}
		r.namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), opts.Namespace)
		if err := opts.Validate(); err != nil {
			return err
		}
		if _, _, err := net.SplitHostPort(bind); err != nil {
			return fmt.Errorf("--proxy-bind-address: %w", err)
		}
		certificate, err := certwatcher.New(certFile, keyFile)
		if err != nil {
			return fmt.Errorf("--proxy-cert and --proxy-key: %w", err)
		}
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		kinds := []schema.GroupVersionKind{
			v1alpha1.GroupVersion.WithKind("Baremetaldef"), v1alpha1.GroupVersion.WithKind("Pooldef"), v1alpha1.GroupVersion.WithKind("PoolUser"),
		}
		return r.run(cmd.Context(), cluster, baremetalctrl.LeaderElectionID, kinds, func(mgr manager.Manager) error {
			return r.setupBaremetal(mgr, opts, bind, certificate)
		})
	}
	return cmd
}

func (r *runner) setupBaremetal(mgr manager.Manager, opts baremetalctrl.Options, bind string, certificate *certwatcher.CertWatcher) error {
	if _, err := mgr.GetRESTMapper().RESTMapping(metal3.GroupVersion.WithKind("BareMetalHost").GroupKind()); meta.IsNoMatchError(err) {
		return errors.New("the cluster has no CRD for BareMetalHost.metal3.io; install Metal3's baremetal-operator")
	}
	proxy := redfish.NewProxy(redfish.Options{WrapTransport: r.toBackend("redfish")})
	var serving atomic.Bool
	opts.Serve = func(ctx context.Context) error {
		listener, err := net.Listen("tcp", bind)
		if err != nil {
			return fmt.Errorf("--proxy-bind-address: %w", err)
		}
		serving.Store(true)
		defer serving.Store(false)
		return proxy.Serve(ctx, listener, &tls.Config{GetCertificate: certificate.GetCertificate})
	}
	// A Service must not send Ironic to a replica that knows no lease.
	ready := func(*http.Request) error {
		if !serving.Load() {
			return errors.New("this replica does not serve the proxy")
		}
		return nil
	}
	return errors.Join(mgr.Add(certificate), mgr.AddReadyzCheck("proxy", ready), baremetalctrl.Setup(mgr, proxy, opts))
}
