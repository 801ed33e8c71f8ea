package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/floatingipctrl"
	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
	"github.com/netclaim/netclaim/floatingip/neutron"
)

func floatingipCommand(r *runner) *cobra.Command {
	var (
		opts        floatingipctrl.Options
		metricsAddr string
	)
	cmd := &cobra.Command{
		Use:   "floatingip --instance NAME",
		Short: "Give nodes floating IPs from OpenStack",
		Long: `Give nodes floating IPs from OpenStack.

Credentials come from the entry in clouds.yaml that OS_CLOUD names, or else from
the variables of an openrc file:

  OS_AUTH_URL                           Keystone v3
  OS_APPLICATION_CREDENTIAL_ID, _SECRET an application credential, or else
  OS_USERNAME, OS_PASSWORD              a user, with
  OS_PROJECT_NAME, OS_USER_DOMAIN_NAME  its project and domain
  OS_REGION_NAME, OS_INTERFACE          which Neutron in the catalog
  OS_CACERT                             a PEM file that replaces the system's roots
  OS_CERT, OS_KEY                       PEM files of a client certificate`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Instance, "instance", "", "name of this cluster in the addresses' descriptions, never to be changed (required)")
	flags.DurationVar(&opts.CheckInterval, "check-interval", floatingipctrl.DefaultCheckInterval, "time between comparisons of all addresses with Neutron")
	flags.IntVar(&opts.Writes, "max-writes", floatingip.DefaultWrites, "most writes to Neutron at once")
	flags.StringVar(&metricsAddr, "metrics-addr", "", "address of a plain HTTP metrics endpoint, as openstack-fip-controller has")
	r.namespaces.offer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if opts.Instance == "" {
			return errors.New("--instance is required: a name that no other cluster in this OpenStack project has")
		}
		if metricsAddr != "" {
			r.metricsAddress, r.secureMetrics = metricsAddr, r.secureMetrics && flags.Changed("metrics-secure")
		}
		opts.Namespaces = r.namespaces
		backend, err := r.connectNeutron(cmd.Context(), opts)
		if err != nil {
			return err
		}
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		var kinds []schema.GroupVersionKind
		for _, kind := range []string{"FloatingIP", "FloatingIPAssociate", "FloatingIPSet"} {
			kinds = append(kinds, v1beta1.GroupVersion.WithKind(kind))
		}
		return r.run(cmd.Context(), cluster, floatingipctrl.LeaderElectionID, kinds, func(mgr manager.Manager) error {
			return floatingipctrl.Setup(mgr, backend, opts)
		})
	}
	return cmd
}

// connectNeutron fails for wrong settings. An outage is no reason to exit:
// resources then report it, and recover.
func (r *runner) connectNeutron(ctx context.Context, opts floatingipctrl.Options) (*neutron.Client, error) {
	settings, err := neutron.FromEnv(os.Getenv)
	if err != nil {
		return nil, err
	}
	settings.WrapTransport = r.toBackend("neutron")
	backend, err := neutron.New(settings)
	if err != nil {
		return nil, err
	}
	if _, err := floatingip.NewClient(backend, floatingip.Options{Instance: opts.Instance, Writes: opts.Writes}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err = backend.Login(ctx); errors.Is(err, floatingip.ErrUnavailable) {
		log.Log.Error(err, "Starting without OpenStack; check OS_AUTH_URL if this lasts")
		return backend, nil
	}
	return backend, err
}
