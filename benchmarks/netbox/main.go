// Command netbox measures an operator for the netbox.dev kinds from the
// outside. It starts a kube-apiserver, runs the operator's binary against it
// and a NetBox, and counts the requests to both.
//
//	go run ./netbox [flags] OPERATOR [ARGUMENT...]
//
// NETBOX_TEST_URL and NETBOX_TEST_TOKEN name the NetBox; without them it is
// the simulator. It needs the hash field, and nothing within 198.18.0.0/15,
// which the loads fill and empty again.
package main

import (
	"context"
	"errors"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	v1 "github.com/netclaim/netclaim/netbox/api/v1"
)

func main() {
	rig.Main(&controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1.AddToScheme}, func(ctx context.Context, r *rig.Rig) error {
		b := &bench{Rig: r}
		if err := b.connectNetBox(ctx); err != nil {
			return err
		}
		r.Header("NetBox "+b.version, "claims", "NetBox requests")
		for _, l := range loads {
			if err := r.Load(l.name, l.size, func(n int) error {
				return errors.Join(l.run(b, ctx, n), b.reset(context.WithoutCancel(ctx)))
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
