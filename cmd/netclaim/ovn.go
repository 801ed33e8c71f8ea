package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/ovnctrl"
	"github.com/netclaim/netclaim/internal/transport"
	"github.com/netclaim/netclaim/ovn"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/northbound"
)

func ovnCommand(r *runner) *cobra.Command {
	var (
		address string
		files   northboundTLS
		opts    ovnctrl.Options
		dbOpts  northbound.Options
	)
	cmd := &cobra.Command{
		Use:   "ovn --instance NAME --northbound ADDRESS",
		Short: "Build VPCs, subnets, route tables and underlay networks in OVN",
		Args:  cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Instance, "instance", "", "name of this cluster in the rows' marks, never to be changed (required)")
	flags.StringVar(&address, "northbound", "", "unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT; for a cluster, all members with commas (required, or $OVN_NB_DB)")
	flags.StringVar(&files.ca, "northbound-ca", "", "PEM file that replaces the system's roots")
	flags.StringVar(&files.cert, "northbound-cert", "", "PEM file with the client's certificate")
	flags.StringVar(&files.key, "northbound-key", "", "PEM file with the client's key")
	flags.StringVar(&files.serverName, "northbound-server-name", "", "name in the servers' certificates, if it is not their host")
	flags.DurationVar(&dbOpts.Timeout, "northbound-timeout", northbound.DefaultTimeout, "how long a server may be silent before it is left")
	flags.DurationVar(&opts.Grace, "orphan-grace", ovnctrl.DefaultGrace, "how long rows outlast a resource that vanished without its finalizer")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if opts.Instance = strings.TrimSpace(opts.Instance); opts.Instance == "" {
			return errors.New("--instance is required: a name that no other cluster on this OVN has")
		}
		if address = cmp.Or(address, os.Getenv("OVN_NB_DB")); address == "" {
			return errors.New("--northbound is required, for example tcp:ovn-nb.example.com:6641")
		}
		if opts.Grace <= 0 || dbOpts.Timeout <= 0 { // the options would read zero as their default
			return errors.New("--orphan-grace and --northbound-timeout must be positive")
		}
		if dbOpts.TLS, err = files.config(); err != nil {
			return err
		}
		// An outage is no reason to exit: /readyz and new resources report it.
		dbOpts.Logger = log.Log.WithName("northbound")
		db, err := northbound.New(address, dbOpts)
		if err != nil {
			return err
		}
		defer db.Close()
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		var kinds []schema.GroupVersionKind
		for _, kind := range []ovn.Kind{ovn.KindVPC, ovn.KindSubnet, ovn.KindRouteTable, ovn.KindUnderlayNetwork} {
			kinds = append(kinds, v1.GroupVersion.WithKind(string(kind)))
		}
		return r.run(cmd.Context(), cluster, ovnctrl.LeaderElectionID, kinds, func(mgr manager.Manager) error {
			return errors.Join(ovnctrl.Setup(mgr, guardedDatabase{db, &r.lease}, opts), mgr.AddReadyzCheck("northbound", func(*http.Request) error { return db.Ready() }))
		})
	}
	return cmd
}

// A guardedDatabase sends its transactions through the lease.
type guardedDatabase struct {
	ovn.Backend
	lease *lease
}

func (d guardedDatabase) Transact(ctx context.Context, tx ovn.Transaction) (err error) {
	if refused := d.lease.write(func() bool {
		err = d.Backend.Transact(ctx, tx)
		return !errors.Is(err, ovn.ErrUnavailable)
	}); refused != nil {
		return fmt.Errorf("%w: %w", ovn.ErrUnavailable, refused)
	}
	return err
}

type northboundTLS struct{ ca, cert, key, serverName string }

// config returns nil if no flag is set.
func (f northboundTLS) config() (*tls.Config, error) {
	if f == (northboundTLS{}) {
		return nil, nil
	}
	config, err := transport.TrustFile("--northbound-ca", f.ca)
	if err != nil {
		return nil, err
	}
	config.ServerName = f.serverName
	if (f.cert == "") != (f.key == "") {
		return nil, errors.New("--northbound-cert and --northbound-key go together")
	}
	if f.cert == "" {
		return config, nil
	}
	// Each connection reads the files again, so that they can be renewed.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		cert, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("--northbound-cert and --northbound-key: %w", err)
		}
		return &cert, nil
	}
	_, err = config.GetClientCertificate(nil)
	return config, err
}
