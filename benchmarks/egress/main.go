// Command egress measures an operator for EgressIPAM from the outside, on bare
// metal with two CIDRs and three nodes for each.
//
//	go run ./egress [flags] OPERATOR [ARGUMENT...]
//
// The loads are named after the network plugins. No plugin runs: the driver
// creates NetNamespaces beforehand, and places EgressIPs afterwards.
package main

import (
	"context"
	"io/fs"
	"regexp"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/controllers/egressctrl"
	"github.com/netclaim/netclaim/egress"
	"github.com/netclaim/netclaim/egress/egresstest"
)

func main() {
	rig.Main(&controllertest.ControlPlane{
		CRDs: crd.FS, MoreCRDs: []fs.FS{egresstest.CRDs}, AddToScheme: egressctrl.AddToScheme,
		ModuleCRDs: map[string][]string{"github.com/openshift/api": {
			"network/v1/zz_generated.crd-manifests/00[23]_*.yaml",
			"config/v1/zz_generated.crd-manifests/*_infrastructures-Default.crd.yaml",
			"config/v1/zz_generated.crd-manifests/*_networks.crd.yaml",
		}},
	}, func(ctx context.Context, r *rig.Rig) error {
		r.Command = append(r.Command, "--metrics-bind-address=0")
		r.Env = append(r.Env, "NAMESPACE=default")
		r.Untimed = regexp.MustCompile(`/status$`)
		r.Header("egress", "namespaces", "")
		for _, plugin := range []egress.Plugin{egress.OpenShiftSDN, egress.OVNKubernetes} {
			b := &bench{Rig: r, plugin: plugin}
			if err := r.Load(string(plugin), 1000, func(n int) error { return b.loads(ctx, n) }); err != nil {
				return err
			}
		}
		return nil
	})
}
