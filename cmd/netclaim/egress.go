package main

import (
	"cmp"
	"os"
	"strings"

	ocpconfigv1 "github.com/openshift/api/config/v1"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/aws"
	"github.com/netclaim/netclaim/egress/azure"
)

func egressCommand(r *runner) *cobra.Command {
	var (
		plugin string
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "egress",
		Short: "Give namespaces stable egress addresses",
		Long: `Give namespaces stable egress addresses, on OVN-Kubernetes or OpenShiftSDN.

Outside a pod, NAMESPACE says where the lease and the Secret
` + egressctrl.CredentialsSecret + ` are.`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&plugin, "network-plugin", "", "OVNKubernetes or OpenShiftSDN, if it cannot be detected")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would be written, and exit")
	// These two have egressip-ipam-operator's defaults.
	metricsAddress := cmd.Flags().String("metrics-bind-address", ":8080", "address of the metrics endpoint; 0 turns it off")
	secureMetrics := cmd.Flags().Bool("metrics-secure", false, "serve metrics over HTTPS, to authorized Kubernetes users only")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r.metricsAddress, r.secureMetrics = *metricsAddress, *secureMetrics
		own, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace") // only a pod has it
		r.namespace = strings.TrimSpace(cmp.Or(string(own), os.Getenv("NAMESPACE"), os.Getenv("POD_NAMESPACE")))

		clouds := egressctrl.Clouds{ocpconfigv1.AWSPlatformType: aws.Connect, ocpconfigv1.AzurePlatformType: azure.Connect}
		opts := egressctrl.Options{Namespace: r.namespace, Plugin: egress.Plugin(plugin)}
		cluster, err := config.GetConfig()
		if err != nil {
			return err
		}
		if dryRun {
			return egressctrl.DryRun(cmd.Context(), cluster, clouds, opts, cmd.OutOrStdout())
		}
		return r.run(cmd.Context(), cluster, egressctrl.LeaderElectionID, nil, func(mgr manager.Manager) error {
			return egressctrl.Setup(mgr, clouds, opts)
		})
	}
	return cmd
}
