package redfish_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

var inUse = redfishtest.System{On: true, BootOverride: "Continuous", BootTarget: "Cd", Image: image}

func TestResetLeavesOneSystemOffAndEmpty(t *testing.T) {
	for name, opts := range dialects {
		t.Run(name, func(t *testing.T) {
			f := setup(t, opts)
			f.bmc.SetSystem("1", inUse)
			f.bmc.SetSystem("2", inUse)
			testkit.Must(t, f.proxy.Reset(t.Context(), f.bmc.BMC("2")))
			testkit.Equal(t, redfishtest.System{}, f.bmc.System("2"))
			testkit.Equal(t, inUse, f.bmc.System("1"))

			before := len(f.bmc.Log())
			testkit.Must(t, f.proxy.Reset(t.Context(), f.bmc.BMC("2")))
			for _, request := range f.bmc.Log()[before:] {
				testkit.Contains(t, request, "GET ")
			}
		})
	}
}

func TestResetReadsBack(t *testing.T) {
	f := setup(t, redfishtest.Options{})
	f.bmc.SetSystem("1", redfishtest.System{On: true, StaysOn: true})
	testkit.Fails(t, f.proxy.Reset(t.Context(), f.bmc.BMC("1")), baremetal.ErrNotYet, "powering off")
}

func TestResetPowersOffEvenIfMediaAreStuck(t *testing.T) {
	for want, stuck := range map[string]string{"ejecting media": "EjectMedia", "reading a virtual drive": "/Cd"} {
		f := setup(t, redfishtest.Options{})
		f.bmc.SetSystem("1", inUse)
		f.bmc.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if strings.HasSuffix(r.URL.Path, stuck) {
				http.Error(w, redfishtest.Password, http.StatusInternalServerError)
				return
			}
			next.ServeHTTP(w, r)
		})
		err := f.proxy.Reset(t.Context(), f.bmc.BMC("1"))
		testkit.Fails(t, err, nil)
		testkit.Equal(t, want+": the BMC answered with status 500", err.Error())
		testkit.Equal(t, redfishtest.System{Image: image}, f.bmc.System("1"))
	}
}
