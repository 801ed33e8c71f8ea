package floatingip_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

// The model is a map: each claim that exists has one address, on its server,
// and that is the first one that it recorded.
func TestClaimsConvergeWhateverIsLostOrLate(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, f := rand.New(rand.NewPCG(seed, 0)), setup(t, neutrontest.Options{MaxPageSize: 3})
			foreign := f.AddAddress(f.public, f.AddPort(f.private, "stranger").ID, "")
			claims, later := map[string]*floatingip.Claim{}, make(chan func(), 1000)
			sync := func(c *floatingip.Claim) error {
				got, err := f.Claim(t.Context(), *c)
				if c.ID != "" && got.ID != "" && got.ID != c.ID {
					t.Fatalf("%s went from %s to %s", c.Name, c.ID, got.ID)
				}
				if got.ID != "" && random.IntN(4) > 0 { // or else the record is lost
					c.ID, c.PortID = got.ID, got.PortID
				}
				return err
			}
			for step := range 40 {
				method := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}[random.IntN(4)]
				faults := []simtest.Fault{simtest.Down, simtest.LoseReply, simtest.Postpone(later)}
				f.SetFault(simtest.Once(method, "/v2.0/", faults[random.IntN(3)]))
				name := fmt.Sprint("c", random.IntN(3))
				switch c, act := claims[name], random.IntN(7); {
				case c == nil:
					claims[name] = new(claim(name))
					claims[name].Vacate = true
					_ = sync(claims[name]) // faults are the point
				case act < 3:
					if c.Node = nil; act > 0 {
						c.Node = f.onServer(fmt.Sprint("s", step)).Node
					}
					_ = sync(c)
				case act == 3:
					if _, err := f.Release(t.Context(), *c); err != nil {
						_, err = f.Release(t.Context(), *c) // a deletion is never called off
						testkit.Must(t, err)
					}
					delete(claims, name)
				case act == 4:
					f.SetFault(nil)
					f.restart()
					testkit.Must(t, f.Refresh(t.Context()))
				}
			}

			f.SetFault(nil)
			for len(later) > 0 {
				(<-later)()
			}
			var names []string
			want, got := map[string]string{}, map[string]string{}
			testkit.Must(t, f.Refresh(t.Context()))
			for name, c := range claims {
				f.sync(c)
				f.sync(c)
				if names, want[c.ID] = append(names, name), ""; c.Node != nil {
					want[c.ID] = c.Node.Server
				}
			}
			f.sweep(names...)
			for _, a := range slices.DeleteFunc(f.Addresses(), func(a floatingip.Address) bool { return a == foreign }) {
				got[a.ID] = a.At.Server
			}
			testkit.Equal(t, want, got)
			testkit.Equal(t, len(claims)+1, len(f.Addresses()))
		})
	}
}
