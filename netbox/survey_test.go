package netbox_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestASurveyFindsFreeWhatClaimsThenGet(t *testing.T) {
	for name, test := range map[string]struct {
		version string
		parent  netboxtest.Object
		free    string
	}{
		"plain":      {"", netboxtest.Object{}, "[10.1.0.1-10.1.0.1 10.1.0.3-10.1.0.4 10.1.0.7-10.1.0.14]"},
		"pool":       {"", netboxtest.Object{IsPool: true}, "[10.1.0.0-10.1.0.1 10.1.0.3-10.1.0.4 10.1.0.7-10.1.0.15]"},
		"container":  {"", netboxtest.Object{Status: "container"}, "[10.1.0.1-10.1.0.1 10.1.0.4-10.1.0.4 10.1.0.7-10.1.0.14]"},
		"in a VRF":   {"", netboxtest.Object{VRF: "red"}, "[10.1.0.1-10.1.0.2 10.1.0.4-10.1.0.14]"},
		"before 4.3": {"4.2.0", netboxtest.Object{}, "[10.1.0.1-10.1.0.1 10.1.0.3-10.1.0.4 10.1.0.7-10.1.0.7 10.1.0.10-10.1.0.14]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setupWith(t, netboxtest.Options{Version: test.version})
			test.parent.Kind, test.parent.Value = netbox.Prefix, "10.1.0.0/28"
			f.Add(test.parent)
			f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.1.0.2/16"})
			f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.1.0.3/32", VRF: "red"})
			f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.1.0.5/28-10.1.0.6/28", Populated: true})
			f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.1.0.8/28-10.1.0.9/28"})
			s, err := f.client.Survey(t.Context(), netip.MustParsePrefix(test.parent.Value), "")
			testkit.Must(t, err)
			testkit.Equal(t, test.free, fmt.Sprint(s.Free.Ranges()))
			testkit.Equal(t, 0, f.Writes())

			claim := claimOf(netbox.Address, "last")
			claim.Parent = test.parent.Value
			for _, r := range s.Free.Ranges() {
				for addr := r.From(); r.Contains(addr); addr = addr.Next() {
					next := claim
					next.Name = addr.String()
					got, err := f.client.Claim(t.Context(), next)
					testkit.Must(t, err)
					testkit.Equal(t, addr.String(), got.Value.Addr().String())
				}
			}
			_, err = f.client.Claim(t.Context(), claim)
			testkit.Fails(t, err, netbox.ErrExhausted)
		})
	}
}

func TestASurveyNeedsItsParent(t *testing.T) {
	f := setup(t)
	_, err := f.client.Survey(t.Context(), netip.MustParsePrefix("10.9.0.0/24"), "")
	testkit.Fails(t, err, netbox.ErrNotFound, "10.9.0.0/24")
	_, err = f.client.Survey(t.Context(), netip.Prefix{}, "")
	testkit.Fails(t, err, netbox.ErrInvalid)
}

func TestReserveIsContentWithAnyObjectButAClaims(t *testing.T) {
	f := setup(t)
	_, err := f.client.Claim(t.Context(), claimOf(netbox.Address, "web"))
	testkit.Must(t, err)
	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.2/24", Description: "router"})
	reserve := func(value string) error {
		return f.client.Reserve(t.Context(), f.recordOf(netbox.Address, "gateway", value))
	}
	before := f.Writes()
	testkit.Fails(t, reserve("10.0.0.1/24"), netbox.ErrForeign, "ns/web")
	testkit.Must(t, reserve("10.0.0.2/24"))
	testkit.Equal(t, before, f.Writes())
	testkit.Must(t, reserve("10.0.0.3/24"))
	testkit.Equal(t, "10.0.0.3/24", f.Objects(netbox.Address)[2].Value)
}

func TestLookupFindsAClaimsObjectAndMakesNone(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "web")
		_, found, err := f.client.Lookup(t.Context(), claim)
		testkit.Must(t, err)
		testkit.Equal(t, false, found)
		testkit.Equal(t, 0, f.Writes())

		made, err := f.client.Claim(t.Context(), claim)
		testkit.Must(t, err)
		writes := f.Writes()
		claim.Description = "changed"
		got, _, err := f.client.Lookup(t.Context(), claim)
		testkit.Must(t, err)
		testkit.Equal(t, made.String(), got.String())
		testkit.Equal(t, writes, f.Writes())
	})
}
