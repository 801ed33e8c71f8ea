package clusterapictrl_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/netbox"
)

func TestAnAddressThatNetBoxLosesDuringAPauseHoldsUpNoOtherClaim(t *testing.T) {
	const pause, resume = `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":""}}}`, `{"metadata":{"annotations":{"cluster.x-k8s.io/paused":null}}}`
	t.Parallel()
	for _, what := range []string{"cluster", "claim", "address"} {
		t.Run(what, func(t *testing.T) {
			f := setupNetBox(t)
			f.pool()
			cluster, process := f.cluster(false), f.run()
			c := f.gets(f.claim("web", inCluster), "10.0.0.2")
			process.Stop()
			subject := map[string]client.Object{"cluster": cluster, "claim": c, "address": addressOf(c)}[what]
			f.patch(subject, pause)
			f.Delete(netbox.Address, f.Objects(netbox.Address)[1].ID)

			// A moved copy may have released it, so it stays away while it harms no one.
			controllertest.Eventually(t, f.restart(nil, 2).Idle)
			if got := f.recorded(); len(got) > 0 {
				t.Errorf("NetBox has %v", got)
			}
			f.gets(f.claim("next"), "10.0.0.3")
			f.wantHeld("10.0.0.2", "10.0.0.3")

			f.patch(subject, resume)
			f.delete(c)
			f.gone(c, addressOf(c))
			f.wantHeld("10.0.0.3")
		})
	}
}
