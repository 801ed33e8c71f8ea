package invariant

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/netclaim/netclaim/controllers/controllertest"
)

// During is [Always] for the rest of a test.
func During(t testing.TB, c client.WithWatch, rules ...Rule) {
	t.Cleanup(Always(c, func(err error) { t.Error(err) }, rules...))
}

// Throughout holds a crash scenario to the rules, and checks atRest after each
// step that has a check of its own.
func Throughout(t testing.TB, c client.WithWatch, s controllertest.Scenario, atRest func() error, rules ...Rule) controllertest.Scenario {
	During(t, c, rules...)
	for i, step := range s.Steps {
		if step.Check != nil {
			s.Steps[i].Check = func() {
				step.Check()
				if err := atRest(); err != nil {
					t.Error(err)
				}
			}
		}
	}
	return s
}
