package baremetalctrl_test

import (
	"net/http"
	"testing"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/internal/testkit"
)

const paused = baremetal.BmhPausedAnnotation

// pauses returns the holder of each host's pause, or "-".
func (f *fixture) pauses(names ...string) (holders []string) {
	for _, name := range names {
		holder, ok := get(f, f.host(name)).Annotations[paused]
		holders = append(holders, map[bool]string{true: holder, false: "-"}[ok])
	}
	return holders
}

func TestPausingNeverDisturbsAnothersPause(t *testing.T) {
	f := setup(t, 4)
	f.run()
	p, all := f.served(3), []string{"s1", "s2", "s3"}
	f.annotate(f.host("s1"), paused, "")
	f.before(http.MethodPatch, "baremetalhosts/s2", func() { f.annotate(f.host("s2"), paused, "metal3.io/capm3") })
	f.patch(p, `{"spec":{"paused":true}}`)
	f.await(p, "PausedByAnother", `s1 is paused by ""`)
	testkit.Equal(t, []string{"", "metal3.io/capm3", "kanod.io/bmpool"}, f.pauses(all...))

	for _, n := range []int{4, 0} {
		f.scale(p, n)
		f.await(p, "Paused", "has 3")
	}
	f.patch(p, `{"spec":{"paused":false,"replicas":3}}`)
	f.await(p, "Leased")
	testkit.Equal(t, []string{"", "metal3.io/capm3", "-"}, f.pauses(all...))

	f.patch(p, `{"spec":{"paused":true}}`)
	f.patch(f.host("s1"), `{"metadata":{"annotations":{"`+paused+`":null}}}`)
	f.await(p, "PausedByAnother", "s2")
	testkit.Equal(t, []string{"kanod.io/bmpool", "metal3.io/capm3", "kanod.io/bmpool"}, f.pauses(all...))

	f.patch(p, `{"spec":{"paused":false,"replicas":0}}`)
	f.await(p, "HostsInUse", `has 1: s2 is paused by "metal3.io/capm3"`)
}

func TestOurPauseComesOffWhatIsDeleted(t *testing.T) {
	f := setup(t, 3)
	f.run()
	p := f.served(3)
	f.patch(f.host("s3"), consume)
	f.patch(p, `{"spec":{"paused":true}}`)
	f.await(p, "Paused")
	// Metal3 finishes deleting a host only if it is not paused.
	finish := func(h *host) {
		f.until(h, func() bool { return h.DeletionTimestamp != nil && h.Annotations[paused] == "" })
		f.patch(h, unfinalize)
	}
	f.patch(f.host("s1"), hold)
	f.patch(f.host("s2"), hold)
	f.delete(f.host("s1"))
	finish(f.host("s1"))

	f.delete(p)
	finish(f.host("s2"))
	f.await(p, "HostsInUse")
	testkit.Equal(t, []string{"-"}, f.pauses("s3"))
	f.patch(f.host("s3"), letGo)
	f.gone(p)
	f.await(f.server("s2"), "Free")
}
