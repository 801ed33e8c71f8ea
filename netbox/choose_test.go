package netbox_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

func TestARangeIsFoundBeyondTheFirstPageOfFreeAddresses(t *testing.T) {
	f := setup(t)
	f.AddPrefix("10.1.0.0/16")
	addr := netip.MustParseAddr("10.1.0.0")
	for i := range 2400 {
		if addr = addr.Next(); i%2 == 1 {
			f.Add(netboxtest.Object{Kind: netbox.Address, Value: addr.String()})
		}
	}
	claim := claimOf(netbox.Range, "a")
	claim.Parent, claim.Size = "10.1.0.0/16", 10
	testkit.Equal(t, "10.1.9.97/32-10.1.9.106/32", f.claim(claim).Value.String())
}

func TestARangeAvoidsEveryOtherRange(t *testing.T) {
	f := setup(t)
	f.Add(netboxtest.Object{Kind: netbox.Range, Value: "9.255.255.250/8-10.0.0.2/8"}) // sticks out of the parent
	f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.5/24-10.0.0.6/24"})    // not populated
	f.Add(netboxtest.Object{Kind: netbox.Range, Value: "10.0.0.7/24-10.0.0.9/24", VRF: "elsewhere"})
	testkit.Equal(t, "10.0.0.7/32-10.0.0.9/32", f.claim(claimOf(netbox.Range, "a")).Value.String())
}

func selecting(name string, selector netbox.Selector) netbox.Claim {
	claim := claimOf(netbox.Prefix, name)
	claim.Parent, claim.Selector = "", selector
	return claim
}

func TestSelectorsMatchExactly(t *testing.T) {
	f := setup(t)
	f.SetField(netboxtest.Field{Name: "env"})
	f.SetField(netboxtest.Field{Name: "tier", Type: "integer"})
	f.SetField(netboxtest.Field{Name: "public", Type: "boolean"})
	f.SetField(netboxtest.Field{Name: "unfiltered", FilterLogic: "disabled"})
	for _, o := range []netboxtest.Object{
		{Value: "10.1.0.0/24", CustomFields: map[string]any{"env": "preprod", "tier": 11.0, "public": false}},
		{Value: "10.2.0.0/24", CustomFields: map[string]any{"env": "Prod"}, Tenant: "Acme"},
		{Value: "10.3.0.0/24", CustomFields: map[string]any{"env": "prod", "tier": 1.0}},
		{Value: "10.4.0.0/24", CustomFields: map[string]any{"env": "prod", "public": true}, Tenant: "Acme", Site: "Bern"},
		{Value: "10.5.0.0/24", CustomFields: map[string]any{"env": "a&env=b 100%", "unfiltered": "x"}},
		{Value: "2001:d00::/24", Tenant: "Acme"},
	} {
		o.Kind = netbox.Prefix
		f.Add(o)
	}
	for i, test := range []struct {
		selector netbox.Selector
		parent   string
	}{
		{netbox.Selector{"env": "prod"}, "10.3.0.0/24"},
		{netbox.Selector{"env": "prod", "tenant": "Acme"}, "10.4.0.0/24"},
		{netbox.Selector{"site": "Bern"}, "10.4.0.0/24"},
		{netbox.Selector{"tier": "1"}, "10.3.0.0/24"},
		{netbox.Selector{"public": "True"}, "10.4.0.0/24"},
		{netbox.Selector{"env": "a&env=b 100%"}, "10.5.0.0/24"},
		{netbox.Selector{"unfiltered": "x"}, "10.5.0.0/24"},
		{netbox.Selector{"tenant": "Acme", "family": "IPv6"}, "2001:d00::/24"},
	} {
		testkit.Equal(t, test.parent, f.claim(selecting(fmt.Sprint("c", i), test.selector)).Parent.String())
	}
	f.claimFails(selecting("x", netbox.Selector{"env": "pro"}), netbox.ErrNotFound, `{"env":"pro"}`)
	f.claimFails(selecting("x", netbox.Selector{"nope": ""}), netbox.ErrNotFound, `"nope" on ipam.prefix`)
	f.claimFails(selecting("x", netbox.Selector{"tier": "one"}), netbox.ErrInvalid, "integer")
	if again := f.claim(selecting("c0", netbox.Selector{"env": "prod"})); again.Parent.IsValid() || again.Value.String() != "10.3.0.0/30" {
		t.Errorf("restored %s from %s", again.Value, again.Parent)
	}
}

func TestASelectorFindsTheOneParentWithRoomInFewRequests(t *testing.T) {
	f := setup(t)
	for i := range 1001 {
		base := fmt.Sprintf("10.%d.%d.", 1+i/256, i%256)
		f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: base + "0/29", Tenant: "Acme"})
		if f.AddPrefix(base + "0/30"); i < 1000 {
			f.AddPrefix(base + "5/32")
		}
	}
	testkit.Equal(t, "10.4.232.4/30", f.claim(selecting("a", netbox.Selector{"tenant": "Acme"})).Value.String())
	f.claimFails(selecting("b", netbox.Selector{"tenant": "Acme"}), netbox.ErrExhausted, "/30")
	if f.Requests() > 25 {
		t.Errorf("%d requests", f.Requests())
	}
}

func TestASelectorTakesNothingFromWhatItsParentHandedOut(t *testing.T) {
	f := setup(t)
	f.client = f.newClient(netbox.Options{Instance: "prod"})
	f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "10.1.0.0/23", Tenant: "Acme"})
	whole, part := selecting("whole", netbox.Selector{"tenant": "Acme"}), selecting("part", netbox.Selector{"tenant": "Acme"})
	whole.Length, whole.Tenant = 24, "Acme"
	f.claim(whole)
	f.AddPrefix("10.1.1.0/25")
	pool := f.recordOf(netbox.Prefix, "pool", "10.1.1.128/25")
	f.ensure(pool)
	f.claimFails(part, netbox.ErrExhausted)

	// A prefix that someone placed there is a parent like any other.
	pool.Tenant = "Acme"
	f.ensure(pool)
	testkit.Equal(t, "10.1.1.128/30", f.claim(part).Value.String())
}
