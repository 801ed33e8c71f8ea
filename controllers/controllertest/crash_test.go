package controllertest_test

import (
	"testing"

	"github.com/netclaim/netclaim/controllers/controllertest"
	"github.com/netclaim/netclaim/internal/ctrltest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func TestMain(m *testing.M) { ctrltest.Main(m, plane) }

func TestAScenarioCrashesOnceForEachWrite(t *testing.T) {
	plane.Require(t)
	runs, crashes := 0, 0
	plane.Crash(t, func(t *testing.T) controllertest.Scenario {
		runs++
		s := oneAddress(t)
		s.WhileDown = func() { crashes++ }
		return s
	})
	testkit.Equal(t, []int{3, 2}, []int{runs, crashes})
}
