package unittest

import (
	"errors"
	"testing"

	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func TestAMachineKeepsItsAddressAcrossAnOutage(t *testing.T) {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddPrefix("192.0.2.0/24")
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	client, err := netbox.NewClient(backend, netbox.Options{Instance: "test"})
	if err != nil {
		t.Fatal(err)
	}

	for _, step := range []struct {
		fault simtest.Fault
		line  string
		err   error
	}{
		{line: "192.0.2.1 web"},
		{fault: simtest.Down, err: netbox.ErrUnavailable},
		{line: "192.0.2.1 web"},
	} {
		sim.SetFault(step.fault)
		if line, err := HostsLine(t.Context(), client, "192.0.2.0/24", "web"); line != step.line || !errors.Is(err, step.err) {
			t.Errorf("got %q and %v, want %q and %v", line, err, step.line, step.err)
		}
	}
}
