package controllertest

import (
	"errors"
	"fmt"
	"testing"
)

// A Scenario is what a user does to a [Controller], and what must come of it.
type Scenario struct {
	Controller
	Steps []Step
	// WhileDown, if set, runs between the crash and the restart.
	WhileDown func()
}

// A Step is one act of the user's. Each field may be nil.
type Step struct {
	Do func()
	// Until returns nil once the controller has done its part.
	Until func() error
	// Check asserts the domain's invariants, such as no duplicate and no leak,
	// once Until holds and the controller has come to rest.
	Check func()
}

// Crash runs a scenario once for every write that its controller makes. In the
// n-th run the n-th write is applied but its reply is lost; nothing more gets
// out, the process is thrown away, and a new one carries on. The last run is
// the one that needed no crash.
//
// Each run calls scenario for a fresh namespace and backend.
func (p *ControlPlane) Crash(t *testing.T, scenario func(t *testing.T) Scenario) {
	t.Helper()
	for n, crashed := 1, true; crashed; n++ {
		crashed = false
		passed := t.Run(fmt.Sprintf("write %d", n), func(t *testing.T) { crashed = p.crashAfter(t, scenario(t), n) })
		if !passed {
			return
		}
		if !crashed && n == 1 {
			t.Error("the controller never wrote, so it never crashed")
		}
	}
}

func (p *ControlPlane) crashAfter(t testing.TB, s Scenario, n int) (crashed bool) {
	t.Helper()
	process := p.run(t, s.Controller, n)
	for _, step := range s.Steps {
		call(step.Do)
		Eventually(t, func() error {
			if !crashed && process.cut.Load() {
				crashed = true
				process.Stop()
				call(s.WhileDown)
				process = p.Run(t, s.Controller)
			}
			if step.Until != nil {
				if err := step.Until(); err != nil {
					return err
				}
			}
			// Also after the step's last write, a successor gets its turn.
			if !process.activity.idle() || !crashed && process.Writes() >= n {
				return errors.New("the controller does not come to rest")
			}
			return nil
		})
		call(step.Check)
	}
	return crashed
}

func call(f func()) {
	if f != nil {
		f()
	}
}
