package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/netboxctrl"
	"github.com/netclaim/netclaim/netbox"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

// checkTimeout ends the first look at NetBox before a liveness probe would.
const checkTimeout = 10 * time.Second

func netboxCommand(r *runner) *cobra.Command {
	var (
		instance string
		dryRun   bool
	)
	cmd := &cobra.Command{
		Use:   "netbox --instance NAME",
		Short: "Serve claims for addresses, prefixes and ranges from NetBox",
		Long: `Serve claims for addresses, prefixes and ranges from NetBox.

Settings come from the environment, or else from a dotenv file named config.env
or config in / or the working directory:

  NETBOX_HOST                         host[:port] or URL (required)
  AUTH_TOKEN                          a v1 or v2 API token (required)
  HTTPS_ENABLE                        false for plain HTTP, if the host has no scheme
  CA_CERT                             path of a PEM file that replaces the system's roots
  NETBOX_RESTORATION_HASH_FIELD_NAME  default ` + netbox.DefaultHashField + `
  RECONCILE_SCHEDULE                  cron schedule for comparing all resources with NetBox
  RECONCILE_JITTER                    longest random delay of that, default 1h`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&instance, "instance", "", `name of this cluster in NetBox's marks, never to be changed; "`+netbox.OperatorInstance+`" takes over from it (required)`)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would be written, and exit")
	r.namespaces.offer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if instance == "" {
			return fmt.Errorf("--instance is required: a name that no other cluster on this NetBox has, or %q to take over from netbox-operator", netbox.OperatorInstance)
		}
		settings, err := loadNetBoxSettings("/", ".")
		if err != nil {
			return err
		}
		backend, err := settings.backend(r)
		if err != nil {
			return err
		}
		opts := netboxctrl.Options{Instance: instance, HashField: settings.HashField}
		if opts.NextCheck, err = settings.nextCheck(); err != nil {
			return err
		}
		if err := checkNetBox(cmd.Context(), backend, opts, dryRun); err != nil {
			return err
		}
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		if dryRun {
			return netboxctrl.DryRun(cmd.Context(), cluster, backend, opts, cmd.OutOrStdout(), r.namespaces...)
		}
		var kinds []schema.GroupVersionKind
		for _, kind := range []string{"IpAddress", "Prefix", "IpRange"} {
			kinds = append(kinds, v1.GroupVersion.WithKind(kind), v1.GroupVersion.WithKind(kind+"Claim"))
		}
		return r.run(cmd.Context(), cluster, netboxctrl.LeaderElectionID, kinds, func(mgr manager.Manager) error {
			return netboxctrl.Setup(mgr, backend, opts)
		})
	}
	return cmd
}

// checkNetBox fails if the settings can serve no kind at all. An outage is no
// reason to exit, except from a dry run: resources then report it, and recover.
func checkNetBox(ctx context.Context, backend netbox.Backend, opts netboxctrl.Options, dryRun bool) error {
	client, err := netbox.NewClient(backend, netbox.Options{Instance: opts.Instance, HashField: opts.HashField})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	kinds := []netbox.Kind{netbox.Address, netbox.Prefix, netbox.Range}
	var problems []error
	for _, kind := range kinds {
		switch err := client.Check(ctx, kind); {
		case errors.Is(err, netbox.ErrUnavailable) && !dryRun:
			log.Log.Error(err, "Starting without NetBox; check NETBOX_HOST if this lasts")
			return nil
		case errors.Is(err, netbox.ErrUnauthorized):
			return fmt.Errorf("AUTH_TOKEN: %w", err)
		case err != nil:
			problems = append(problems, err)
		}
	}
	if len(problems) == len(kinds) {
		return problems[0]
	}
	for _, err := range problems {
		log.Log.Error(err, "One kind cannot be served")
	}
	return nil
}
