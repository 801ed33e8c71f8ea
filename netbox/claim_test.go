package netbox_test

import (
	"errors"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func TestAClaimGetsOneObjectUntilReleased(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "a")
		got := f.claim(claim)
		testkit.Equal(t, firstValue[kind], got.Value.String())
		stored := f.held(kind)[0]
		testkit.Equal(t, "ns/a // "+notice, stored.Description)
		testkit.Equal(t, notice[1:], stored.Comments)
		testkit.Equal(t, hashed(claim.Hash(netbox.OperatorInstance)), stored.CustomFields)
		testkit.Equal(t, kind == netbox.Range, stored.Populated)

		f.client = f.newClient(netbox.Options{})
		f.wantNoWrite(func() { testkit.Equal(t, got.ID, f.claim(claim).ID) })
		for range 2 {
			testkit.Must(t, f.client.Release(t.Context(), claim))
			f.wantValues(kind)
		}
	})
}

func TestInstancesWithOneManifestKeepApart(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		claim := claimOf(kind, "a")
		f.client = f.newClient(netbox.Options{Instance: "east"})
		east := f.claim(claim)
		f.client = f.newClient(netbox.Options{Instance: "west"})
		if west := f.claim(claim); west.Value == east.Value {
			t.Fatalf("both have %s", east.Value)
		}
		testkit.Must(t, f.client.Release(t.Context(), claim))
		f.wantValues(kind, east.Value.String())
	})
}

func TestClaimsThatHashAlikeGetTheirOwnValues(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		a, b := claimOf(kind, "a-web"), claimOf(kind, "ma-web")
		a.Namespace, b.Namespace = "team", "tea"
		first, second := f.claim(a), f.claim(b)
		if first.Hash != second.Hash || first.Value == second.Value {
			t.Fatalf("got %s (%s) and %s (%s)", first.Value, first.Hash, second.Value, second.Hash)
		}
		testkit.Equal(t, second.ID, f.ensure(childOf(b, second)).ID)
		testkit.Must(t, f.client.Release(t.Context(), b))
		f.wantValues(kind, first.Value.String())
	})
}

func TestAHashThatNetBoxCannotSearchStopsEverything(t *testing.T) {
	const field = netbox.DefaultHashField
	for name, spoil := range map[string]func(*fixture){
		"missing":        func(f *fixture) { f.DeleteField(field) },
		"on other kinds": func(f *fixture) { f.SetField(netboxtest.Field{Name: field, ObjectTypes: []string{"ipam.prefix"}}) },
		"not text":       func(f *fixture) { f.SetField(netboxtest.Field{Name: field, Type: "integer"}) },
	} {
		for _, when := range []string{"from the start", "later"} {
			t.Run(name+" "+when, func(t *testing.T) {
				f := setup(t)
				f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.77/24"})
				if when == "later" {
					testkit.Must(t, f.client.Release(t.Context(), claimOf(netbox.Address, "warm-up")))
				}
				spoil(f)
				f.wantNoWrite(func() {
					f.claimFails(claimOf(netbox.Address, "a"), netbox.ErrSetup, field, "ipam.ipaddress")
					testkit.Fails(t, f.client.Release(t.Context(), claimOf(netbox.Address, "a")), netbox.ErrSetup)
				})
			})
		}
	}
}

func TestAnIgnoredFilterNeverYieldsAnothersObject(t *testing.T) {
	f := setup(t)
	theirs := f.claim(claimOf(netbox.Address, "theirs"))
	f.SetField(netboxtest.Field{Name: netbox.DefaultHashField, FilterLogic: "disabled"})
	testkit.Equal(t, "10.0.0.2/32", f.claim(claimOf(netbox.Address, "mine")).Value.String())
	testkit.Must(t, f.client.Release(t.Context(), claimOf(netbox.Address, "mine")))
	f.wantValues(netbox.Address, theirs.Value.String())
	testkit.Fails(t, f.newClient(netbox.Options{}).Check(t.Context(), netbox.Address), netbox.ErrSetup, "filter logic")
}

func TestARestoredObjectMustFitTheClaim(t *testing.T) {
	for kind, value := range map[netbox.Kind]string{
		netbox.Address: "10.9.9.9/32", netbox.Prefix: "10.0.0.0/29", netbox.Range: "10.0.0.1/32-10.0.0.4/32",
	} {
		t.Run(string(kind), func(t *testing.T) {
			f, claim := setup(t), claimOf(kind, "a")
			f.Add(netboxtest.Object{Kind: kind, Value: value, CustomFields: hashed(claim.Hash(netbox.OperatorInstance))})
			f.wantNoWrite(func() { f.claimFails(claim, netbox.ErrAmbiguous, value) })
		})
	}
}

func TestARestoredAddressKeepsItsMask(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Address, "a")
	f.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.9/24", CustomFields: hashed(claim.Hash(netbox.OperatorInstance))})
	testkit.Equal(t, "10.0.0.9/24", f.claim(claim).Value.String())
}

func TestTheParentsVRFIsChosenAndInherited(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		inVRF := func(cidr, vrf string) { f.Add(netboxtest.Object{Kind: netbox.Prefix, Value: cidr, VRF: vrf}) }
		inVRF(parent, "red")
		inVRF("10.1.0.0/24", "red")
		inVRF("10.2.0.0/24", "red")
		inVRF("10.2.0.0/24", "blue")
		claim := func(name, parent, vrf string) netbox.Claim {
			c := claimOf(kind, name)
			c.Parent, c.VRF = parent, vrf
			return c
		}
		testkit.Equal(t, "", f.claim(claim("global", parent, "")).VRF.Name)
		named := f.claim(claim("named", parent, "red"))
		testkit.Equal(t, "red "+firstValue[kind], named.VRF.Name+" "+named.Value.String())
		first, second := f.claim(claim("sole", "10.1.0.0/24", "")), f.claim(claim("sole-2", "10.1.0.0/24", ""))
		if first.VRF.Name != "red" || first.Value == second.Value {
			t.Errorf("got %s in %q, then %s", first.Value, first.VRF.Name, second.Value)
		}
		f.claimFails(claim("either", "10.2.0.0/24", ""), netbox.ErrAmbiguous, `"red", "blue"`)
		f.claimFails(claim("neither", "10.2.0.0/24", "green"), netbox.ErrNotFound, "green")

		f.Delete(kind, named.ID)
		testkit.Equal(t, "red", f.ensure(childOf(claim("named", parent, "red"), named)).VRF.Name)
	})
}

func TestAParentIsTheSameHoweverWritten(t *testing.T) {
	f := setup(t)
	f.AddPrefix("2001:db8::/64")
	for i, test := range [][2]string{{"2001:DB8:0::/64", "2001:db8::1/128"}, {"10.0.0.5/24", "10.0.0.1/32"}, {" 10.0.0.0/24\r\n", "10.0.0.2/32"}} {
		claim := claimOf(netbox.Address, fmt.Sprint("c", i))
		claim.Parent = test[0]
		got := f.claim(claim)
		testkit.Equal(t, test[1], got.Value.String())
		if i < 2 {
			written := netbox.IpAddressClaimRestorationData{Namespace: "ns", Name: claim.Name, ParentPrefix: test[0]}
			testkit.Equal(t, written.ComputeHash(), got.Hash)
		}
	}
}

func TestAnEditedOrReplacedParentIsNoticed(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.claim(claimOf(kind, "a"))
		f.Edit(netbox.Prefix, f.parent.ID, func(o *netboxtest.Object) { o.Value = "10.7.0.0/24" })
		before := len(f.Objects(kind))
		f.claimFails(claimOf(kind, "b"), netbox.ErrNotFound, parent)
		testkit.Equal(t, before, len(f.Objects(kind)))

		replacement := f.AddPrefix(parent)
		f.claim(claimOf(kind, "b"))
		f.Delete(netbox.Prefix, replacement.ID)
		f.AddPrefix(parent)
		if got := f.claim(claimOf(kind, "c")); !netip.MustParsePrefix(parent).Contains(got.Value.Addr()) {
			t.Errorf("got %s", got.Value)
		}
	})
}

func TestBadClaimsAreRefusedWithoutARequest(t *testing.T) {
	f := setup(t)
	for _, test := range []struct {
		kind  netbox.Kind
		edit  func(*netbox.Claim)
		parts []string
	}{
		{netbox.Prefix, func(c *netbox.Claim) { c.Length = 24 }, []string{"/24", "longer than /24"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Length = 16 }, []string{"/16", "/24"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Length = 64 }, []string{"/64", "/24", "/32"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Selector = netbox.Selector{"a": "b"} }, []string{"either"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Parent, c.Selector = "", netbox.Selector{} }, []string{"either"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Parent, c.Selector = "", netbox.Selector{"tenant": ""} }, []string{"tenant is empty"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Parent, c.Selector = "", netbox.Selector{"family": "4"} }, []string{"IPv4 or IPv6"}},
		{netbox.Prefix, func(c *netbox.Claim) { c.Parent, c.Selector, c.Length = "", netbox.Selector{"family": "IPv4"}, 64 }, []string{"/64", "/32"}},
		{netbox.Address, func(c *netbox.Claim) { c.Parent = "10.0.0.0" }, []string{`"10.0.0.0"`, "CIDR"}},
		{netbox.Address, func(c *netbox.Claim) { c.Size = 3 }, []string{"size"}},
		{netbox.Address, func(c *netbox.Claim) { c.Site = "Bern" }, []string{"site"}},
		{netbox.Address, func(c *netbox.Claim) { c.Name = "" }, []string{"name"}},
		{netbox.Address, func(c *netbox.Claim) { c.Namespace = "a/b" }, []string{"slash"}},
		{netbox.Address, func(c *netbox.Claim) { c.Kind = "" }, []string{"kind"}},
		{netbox.Range, func(c *netbox.Claim) { c.Size = -1 }, []string{"-1"}},
		{netbox.Range, func(c *netbox.Claim) { c.Size = netbox.MaxRangeSize + 1 }, []string{"65536"}},
	} {
		claim := claimOf(test.kind, "a")
		test.edit(&claim)
		f.claimFails(claim, netbox.ErrInvalid, test.parts...)
	}
	f.ensureFails(netbox.Record{Owner: netbox.Owner{Namespace: "ns", Name: "a"}}, netbox.ErrInvalid, "ParseValue")
	_, err := netbox.NewClient(&netboxapi.Client{}, netbox.Options{Instance: "prod", Grace: -time.Second})
	testkit.Fails(t, err, netbox.ErrInvalid, "Grace")
	testkit.Equal(t, 0, f.Requests())
}

func TestAsManyAreServedAsFit(t *testing.T) {
	for kind, cidr := range map[netbox.Kind]string{netbox.Address: "10.1.0.0/29", netbox.Prefix: "10.1.0.0/27", netbox.Range: "10.1.0.0/27"} {
		t.Run(string(kind), func(t *testing.T) {
			f := setup(t)
			f.AddPrefix(cidr)
			f.AddPrefix("10.1.0.8/29") // leaves six /30s
			var claims []netbox.Claim
			for i := range 10 {
				c := claimOf(kind, fmt.Sprint("c", i))
				if c.Parent = cidr; kind == netbox.Range {
					c.Size = 5
				}
				claims = append(claims, c)
			}
			served := 0
			for _, err := range f.claimTogether(claims...) {
				if err == nil {
					served++
				} else {
					testkit.Fails(t, err, netbox.ErrExhausted, cidr)
				}
			}
			testkit.Equal(t, 6, served)
		})
	}
}

func TestALargePrefixThatDoesNotFitLeavesRoomForSmallOnes(t *testing.T) {
	f := setup(t)
	f.AddPrefix("10.0.0.64/26")
	f.AddPrefix("10.0.0.128/26")
	claims := []netbox.Claim{claimOf(netbox.Prefix, "a"), claimOf(netbox.Prefix, "large"), claimOf(netbox.Prefix, "b"), claimOf(netbox.Prefix, "c")}
	claims[1].Length = 25
	errs := f.claimTogether(claims...)
	testkit.Fails(t, errs[1], netbox.ErrExhausted, "/25")
	testkit.Must(t, errors.Join(errs[0], errs[2], errs[3]))
}

func TestWhatIsMissingIsNamedAndFoundOnceAdded(t *testing.T) {
	f, claim := setup(t), claimOf(netbox.Prefix, "a")
	claim.Parent, claim.Tenant, claim.Site = "10.1.0.0/24", "R&D = 100%", "DC 1"
	claim.CustomFields = map[string]string{"owner": "me"}
	f.AddRef(netbox.Tenant, "r&d = 100%")
	f.claimFails(claim, netbox.ErrNotFound, "10.1.0.0/24")
	f.AddPrefix("10.1.0.0/24")
	f.claimFails(claim, netbox.ErrNotFound, `tenant named "R&D = 100%"`)
	f.AddRef(netbox.Tenant, "R&D = 100%")
	f.claimFails(claim, netbox.ErrNotFound, `site named "DC 1"`)
	f.AddRef(netbox.Site, "DC 1")
	f.claimFails(claim, netbox.ErrNotFound, `"owner" on ipam.prefix`)
	f.SetField(netboxtest.Field{Name: "owner"})
	got := f.claim(claim)
	testkit.Equal(t, "R&D = 100%, DC 1", got.Tenant.Name+", "+got.Site.Name)
}

func TestAClaimThatGainsATenantKeepsItsObject(t *testing.T) {
	eachKind(t, func(t *testing.T, f *fixture, kind netbox.Kind) {
		f.AddRef(netbox.Tenant, "Acme")
		claim := claimOf(kind, "a")
		before := f.claim(claim)
		claim.Tenant, claim.FormerTenants = "Acme", []string{""}
		after := f.claim(claim)
		testkit.Equal(t, before.ID, after.ID)
		testkit.Equal(t, "Acme", after.Tenant.Name)
		testkit.Equal(t, hashed(claim.Hash(netbox.OperatorInstance)), f.held(kind)[0].CustomFields)
	})
}

func TestOlderReleasesGiveTheSameValues(t *testing.T) {
	for _, version := range []string{"4.2.0", "4.4.10-Docker-3.4.2", "4.5.0"} {
		t.Run(version, func(t *testing.T) {
			f := setupWith(t, netboxtest.Options{Version: version})
			for _, kind := range kinds {
				testkit.Equal(t, firstValue[kind], f.claim(claimOf(kind, "a")).Value.String())
				f.wantNoWrite(func() { f.claim(claimOf(kind, "a")) })
				testkit.Must(t, f.client.Release(t.Context(), claimOf(kind, "a")))
			}
			// The mask is corrected by a second request, which can fail.
			f.SetFault(simtest.Once("PATCH", "", simtest.Down))
			f.claimFails(claimOf(netbox.Address, "a"), netbox.ErrUnavailable)
			testkit.Equal(t, "10.0.0.1/32", f.claim(claimOf(netbox.Address, "a")).Value.String())
		})
	}
	t.Run("4.1.11", func(t *testing.T) {
		setupWith(t, netboxtest.Options{Version: "4.1.11"}).claimFails(claimOf(netbox.Address, "a"), netbox.ErrSetup, "4.1.11", "4.2")
	})
}

func TestADryRunReportsWritesAndMakesNone(t *testing.T) {
	f := setup(t)
	held := claimOf(netbox.Address, "held")
	f.claim(held)
	var notes []string
	f.client = f.newClient(netbox.Options{DryRun: func(write string) { notes = append(notes, write) }})
	f.wantNoWrite(func() {
		f.claim(held)
		held.Description = "new"
		f.claimFails(held, netbox.ErrDryRun)
		testkit.Fails(t, f.client.Release(t.Context(), held), netbox.ErrDryRun)
		f.claimFails(claimOf(netbox.Prefix, "p"), netbox.ErrDryRun)
		f.claimFails(claimOf(netbox.Range, "r"), netbox.ErrDryRun)
	})
	testkit.Equal(t, []string{
		"update address 10.0.0.1/32 (id 1): description for ns/held",
		"delete address 10.0.0.1/32 (id 1) for ns/held",
		"allocate a /30 prefix in 10.0.0.0/24 for ns/p",
		"create range 10.0.0.2/32-10.0.0.4/32 for ns/r",
	}, notes)
}
