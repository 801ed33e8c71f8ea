// Command floatingip measures an operator for the openstack.repl.info kinds from
// the outside. It starts a kube-apiserver, runs the operator's binary against it
// and a Neutron, and counts the requests to both.
//
//	go run ./floatingip [flags] OPERATOR [ARGUMENT...]
//
// With the variables that .ci/openstack prints, Keystone and Neutron are the
// real ones; without, the simulator. Logins do not count.
package main

import (
	"context"
	"errors"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/floatingip/api/v1beta1"
)

func main() {
	rig.Main(&controllertest.ControlPlane{CRDs: crd.FS, AddToScheme: v1beta1.AddToScheme}, func(ctx context.Context, r *rig.Rig) error {
		b := &bench{Rig: r}
		if err := b.connect(); err != nil {
			return err
		}
		r.Header(b.title, "nodes", "Neutron calls")
		for _, l := range []struct {
			name string
			size int
			run  func(context.Context, int) error
		}{{"set", 100, b.set}, {"join", 20, b.join}, {"restart", 1000, b.restart}} {
			if err := r.Load(l.name, l.size, func(n int) error {
				defer r.StopOperator()
				return errors.Join(b.prepare(ctx, l.name, n), l.run(ctx, n))
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
