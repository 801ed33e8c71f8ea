// Command clusterapi measures the Cluster API provider from the outside. It
// starts a kube-apiserver, runs the provider's binary against it and a NetBox,
// and counts the requests to both.
//
//	go run ./clusterapi [flags] ../bin/netclaim run clusterapi
//
// NETBOX_TEST_URL and NETBOX_TEST_TOKEN name the NetBox; without them it is
// the simulator. It needs the hash field, and nothing within 198.18.0.0/16,
// which a load fills and empties again.
package main

import (
	"context"
	"io/fs"
	"regexp"

	"github.com/netclaim/netclaim/benchmarks/internal/rig"
	"github.com/netclaim/netclaim/config/clusterapi/capicrd"
	"github.com/netclaim/netclaim/config/crd"
	"github.com/netclaim/netclaim/controllers/clusterapictrl"
	"github.com/netclaim/netclaim/controllers/controllertest"
)

var loads = []struct {
	name string
	size int
	run  func(*bench, context.Context, int) error
}{
	{"created", 1000, func(b *bench, ctx context.Context, n int) error {
		return b.burst(ctx, "claims as they are created", n, false)
	}},
	{"unpaused", 1000, func(b *bench, ctx context.Context, n int) error {
		return b.burst(ctx, "claims when their Cluster resumes", n, true)
	}},
	{"netbox", 300, (*bench).inNetBox},
	{"held", 10000, (*bench).held}, // last, as it leaves its claims
}

func main() {
	plane := &controllertest.ControlPlane{CRDs: crd.FS, MoreCRDs: []fs.FS{capicrd.FS}, AddToScheme: clusterapictrl.AddToScheme}
	rig.Main(plane, func(ctx context.Context, r *rig.Rig) error {
		r.Untimed = regexp.MustCompile(`/ippools/[^/]+/status$`)
		r.Header("Cluster API", "claims", "NetBox requests")
		for _, l := range loads {
			if err := r.Load(l.name, l.size, func(n int) error { return l.run(&bench{Rig: r}, ctx, n) }); err != nil {
				return err
			}
		}
		return nil
	})
}
