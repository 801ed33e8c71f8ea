package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/ipam/api/v1alpha1"
	"github.com/netclaim/netclaim/netbox"
)

func clusterapiCommand(r *runner) *cobra.Command {
	var opts clusterapictrl.Options
	cmd := &cobra.Command{
		Use:   "clusterapi",
		Short: "Serve Cluster API's IPAddressClaims from pools in the cluster or in NetBox",
		Long: `Serve Cluster API's IPAddressClaims from pools in the cluster or in NetBox.

Only GlobalIPPools in NetBox need settings; an IPPool has a Secret of its own.

  NETBOX_HOST   host[:port] or URL
  AUTH_TOKEN    a v1 or v2 API token
  HTTPS_ENABLE  false for plain HTTP, if the host has no scheme
  CA_CERT       path of a PEM file that replaces the system's roots`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&opts.Namespace, "namespace", "", "serve only this namespace's IPPools, and no GlobalIPPool")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		collectAt(100) // a burst of claims is bound by the processor
		opts.NetBox.WrapTransport = r.toBackend("netbox")
		var backend netbox.Backend
		if strings.TrimSpace(os.Getenv("NETBOX_HOST")+os.Getenv("AUTH_TOKEN")) != "" {
			settings, err := loadNetBoxSettings()
			if err != nil {
				return err
			}
			if backend, err = settings.backend(r); err != nil {
				return err
			}
		}
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		kinds := []schema.GroupVersionKind{v1alpha1.GroupVersion.WithKind(v1alpha1.IPPoolKind), v1alpha1.GroupVersion.WithKind(v1alpha1.GlobalIPPoolKind)}
		return r.run(cmd.Context(), cluster, clusterapictrl.LeaderElectionID, kinds, func(mgr manager.Manager) error {
			for _, kind := range []schema.GroupVersionKind{clusterv1.GroupVersion.WithKind("Cluster"), ipamv1.GroupVersion.WithKind("IPAddressClaim")} {
				if _, err := mgr.GetRESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
					return fmt.Errorf("the cluster has no %s in %s; install Cluster API 1.11 or later", kind.Kind, kind.GroupVersion())
				}
			}
			return clusterapictrl.Setup(mgr, backend, opts)
		})
	}
	return cmd
}
