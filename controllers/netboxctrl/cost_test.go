package netboxctrl_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

func TestABurstIsCheapAndARestartWritesNothing(t *testing.T) {
	const n = 120
	for _, k := range kinds {
		// Not in parallel: starved of CPU, calls would be spread thin.
		t.Run(string(k.Kind), func(t *testing.T) {
			f := newFixture(t, plane)
			f.SetFault(simtest.Slow(30 * time.Millisecond)) // as a real one is at best
			atMost := func(what string, limit, got int) {
				t.Helper()
				if got > limit {
					t.Errorf("%s: %d, want at most %d", what, got, limit)
				}
			}
			var claims []object
			for i := range n {
				claims = append(claims, f.create(fmt.Sprint("c", i), k.claim(parent)))
			}
			process := f.run()
			for _, claim := range claims {
				f.ready(claim)
			}
			f.until("the events are out", func() bool { return process.Events() >= 3*n })
			atMost("Kubernetes writes", 8*n, process.Writes()-f.Writes()+process.Events())
			atMost("NetBox requests", map[bool]int{true: n, false: n / 4}[k.Kind == ipRange.Kind], f.Requests())

			process.Stop()
			before := f.Requests()
			process = f.run()
			f.until("all is reconciled", func() bool { return process.Reconciled() == 2*n })
			testkit.Equal(t, 0, process.Writes()+process.Events())
			atMost("NetBox requests at a restart", 10, f.Requests()-before)

			// The deletions pile up first, or the count would follow the machine's pace.
			process.Stop()
			before = f.Requests()
			for _, claim := range claims {
				f.delete(claim)
			}
			for _, claim := range claims {
				// A range's child is its controller's to delete, and the others the garbage collector's.
				if child := f.child(claim, k); k.Kind != ipRange.Kind {
					f.until("the child is deleted", func() bool { return f.get(child) == nil && child.GetDeletionTimestamp() != nil })
				}
			}
			f.run()
			for _, claim := range claims {
				f.gone(claim, f.child(claim, k))
			}
			f.wantValues(k)
			if k.Kind != ipRange.Kind {
				atMost("NetBox requests to delete", n/4, f.Requests()-before)
			}
		})
	}
}

func TestOneMoreClaimCostsThreeRequests(t *testing.T) {
	f := setup(t)
	f.run()
	for _, k := range []kind{address, prefix} {
		f.served("first", k)
		before := f.Requests()
		f.served("second", k)
		testkit.Equal(t, 3, f.Requests()-before)
	}
}
