package floatingip_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
)

func (f *fixture) sweep(existing ...string) floatingip.Swept {
	f.t.Helper()
	testkit.Must(f.t, f.Refresh(f.t.Context()))
	swept, err := f.Sweep(f.t.Context(), func(context.Context, string) ([]string, error) { return existing, nil })
	testkit.Must(f.t, err)
	return swept
}

func TestASweepReleasesOnlyWhatALateRequestLeft(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	add := func(portID, mark string) floatingip.Address {
		return f.AddAddress(f.public, portID, "[netclaim "+mark+"]")
	}
	awaitsRestore := add("", "prod/ns/restored")
	testkit.Equal(t, floatingip.Swept{Kept: []floatingip.Address{awaitsRestore}}, f.sweep(), byValue)

	ours, long := f.AddPort(f.private, "a").ID, strings.Repeat("x", 200)
	late := []floatingip.Address{add(ours, "prod/ns/gone port="+ours), add("", "prod/ns/gone")}
	add("", "prod/ns/exists")
	add("", "prod/ns/"+floatingip.ShortName(long))
	add("", "prod/ns/kept retain")
	add("", "other/ns/gone")
	add(f.AddPort(f.private, "stranger").ID, "prod/ns/gone")
	f.Backdate(add("", "prod/ns/old").ID, 2*floatingip.DefaultGrace)
	f.AddAddress(f.public, "", "")

	testkit.Must(t, f.Refresh(t.Context()))
	broken := errors.New("the API server is down")
	_, err := f.Sweep(t.Context(), func(context.Context, string) ([]string, error) { return nil, broken })
	testkit.Fails(t, err, broken)
	testkit.Equal(t, 0, f.Writes())

	swept := f.sweep("exists", long)
	testkit.Equal(t, late, swept.Released, byValue)
	testkit.Equal(t, []int{2, 8}, []int{len(swept.Kept), len(f.Addresses())})
	testkit.Equal(t, floatingip.Swept{}, f.sweep("exists", long), byValue)
}

func TestWhatLandedWhileNobodyRanIsReleasedAfterTheGrace(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.opts.Grace = 100 * time.Millisecond
	f.restart()
	young, old := f.AddAddress(f.public, "", "[netclaim prod/ns/young]"), f.AddAddress(f.public, "", "[netclaim prod/ns/old]")
	f.Backdate(young.ID, -time.Hour) // so that it stays young on a slow machine
	f.Backdate(old.ID, time.Hour)
	start := time.Now()
	testkit.Equal(t, 2, len(f.sweep().Kept))
	for len(f.sweep().Released) == 0 && time.Since(start) < time.Minute {
		continue
	}
	if left := f.Addresses(); time.Since(start) < f.opts.Grace || len(left) != 1 || slices.ContainsFunc(left, func(a floatingip.Address) bool { return a.ID != old.ID }) {
		t.Errorf("after %v Neutron has %+v", time.Since(start), left)
	}
}

func TestAShardSweepsOnlyItsOwnNamespaces(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.opts.Namespaces = []string{"ns"}
	f.restart()
	f.sweep()
	ours, _ := f.AddAddress(f.public, "", "[netclaim prod/ns/gone]"), f.AddAddress(f.public, "", "[netclaim prod/other/gone]")
	testkit.Equal(t, floatingip.Swept{Released: []floatingip.Address{ours}}, f.sweep(), byValue)
}
