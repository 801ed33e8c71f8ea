package ovnctrl_test

import (
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/netclaim/netclaim/internal/testkit"
	v1 "github.com/netclaim/netclaim/ovn/api/v1"
	"github.com/netclaim/netclaim/ovn/ovntest"
)

// It runs alone, as all managers of a process share their metrics.
func TestADatabaseThatIsAwayCountsAsFailing(t *testing.T) {
	failures := func() (n float64) {
		families, err := metrics.Registry.Gather()
		testkit.Must(t, err)
		for _, family := range families {
			for _, m := range family.GetMetric() {
				if family.GetName() == "netclaim_backend_requests_total" && m.GetLabel()[1].GetValue() == "failed" {
					n += m.GetCounter().GetValue()
				}
			}
		}
		return n
	}
	f := newFixture(t, ovntest.Options{})
	f.db.Timeout = 50 * time.Millisecond
	f.Members[0].Kill()
	before, red := failures(), f.red()
	f.run()
	f.create(red)
	f.becomes(red, v1.CREATING, "NorthboundUnavailable")
	testkit.Equal(t, true, failures() > before)
}
