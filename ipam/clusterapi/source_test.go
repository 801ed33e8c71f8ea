package clusterapi_test

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/ipam/clusterapi"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// space is set aside for tests by RFC 2544, and no other test uses this part.
var space = netip.MustParsePrefix("198.19.200.0/29")

// A fixture is a pool on the NetBox of NETBOX_TEST_URL, or else the simulator.
type fixture struct {
	t       *testing.T
	backend netbox.Backend
	book    clusterapi.Book
	pool    *clusterapi.Pool
	source  *clusterapi.Source
	inv     clusterapi.Inventory
}

func setup(t *testing.T) *fixture {
	url, token := os.Getenv("NETBOX_TEST_URL"), os.Getenv("NETBOX_TEST_TOKEN")
	if url == "" {
		sim := netboxtest.NewServer(netboxtest.Options{})
		t.Cleanup(sim.Close)
		url, token = sim.URL, netboxtest.Token
	}
	backend, err := netboxapi.New(url, token, netboxapi.Options{})
	testkit.Must(t, err)
	f := &fixture{t: t, backend: backend}
	if found := f.objects(); len(found) > 0 {
		t.Fatalf("NetBox must have nothing within %s", space)
	}
	parent := f.add(netbox.Prefix, space.String())
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		for _, o := range f.objects() {
			testkit.Must(t, backend.Delete(ctx, netbox.Address, []int64{o.ID}))
		}
		testkit.Must(t, backend.Delete(ctx, netbox.Prefix, []int64{parent.ID}))
	})
	return f
}

func (f *fixture) add(kind netbox.Kind, text string) netbox.Object {
	value, err := netbox.ParseValue(kind, text)
	testkit.Must(f.t, err)
	made, err := f.backend.Create(f.t.Context(), kind, []netbox.Write{{Value: value, Description: "by a person"}})
	testkit.Must(f.t, err)
	return made[0]
}

func (f *fixture) objects() []netbox.Object {
	found, err := f.backend.List(context.WithoutCancel(f.t.Context()), netbox.Address, netbox.Query{Inside: []netip.Prefix{space}})
	testkit.Must(f.t, err)
	return found
}

// want asserts the last bytes of the addresses in NetBox.
func (f *fixture) want(hosts ...byte) {
	f.t.Helper()
	var got []byte
	for _, o := range f.objects() {
		got = append(got, o.Value.Addr().As4()[3])
	}
	slices.Sort(got)
	testkit.Equal(f.t, hosts, got)
}

// prepare changes the pool, with a source that remembers nothing.
func (f *fixture) prepare(instance string, gateway byte, fixedForAPI ...byte) (err error) {
	fields := fmt.Sprintf(`"prefix":29,"gateway":"198.19.200.%d","netbox":{"prefix":"%s","instance":%q}`, gateway, space, instance)
	for _, host := range fixedForAPI {
		fields += fmt.Sprintf(`,"fixedAddresses":[{"claimName":"api","address":"198.19.200.%d"}]`, host)
	}
	f.pool = parse(f.t, lan, fields)
	f.book.SetPool(f.pool)
	f.source, err = clusterapi.NewSource(f.backend, &f.book, f.pool, 0)
	testkit.Must(f.t, err)
	f.inv, err = f.source.Prepare(f.t.Context(), f.pool, clusterapi.Inventory{Recorded: f.inv.Recorded})
	return err
}

func (f *fixture) claim(name string, want byte) clusterapi.Lease {
	f.t.Helper()
	lease, err := f.source.Claim(f.t.Context(), f.pool, f.inv, named(name))
	testkit.Must(f.t, err)
	testkit.Equal(f.t, want, lease.Addr.As4()[3])
	f.book.Observe(lease.Name, clusterapi.Sighting{UID: "uid", Stored: clusterapi.Holding{Pool: lan, Addr: lease.Addr}})
	return lease
}

func (f *fixture) release(lease clusterapi.Lease) {
	testkit.Must(f.t, f.source.Release(f.t.Context(), f.pool, lease))
	f.book.Observe(lease.Name, clusterapi.Sighting{})
}

func TestAnAddressIsFoundAgainUnderItsInstanceOnly(t *testing.T) {
	f := setup(t)
	testkit.Must(t, f.prepare("east", 1))
	east := f.claim("web", 2)
	// Later releases must find this mark.
	testkit.Equal(t, `"3d595f2f48907b2f7ff4cc0490ee96cb9ae15694"`, string(f.objects()[1].CustomFields[netbox.DefaultHashField]))
	testkit.Must(t, f.prepare("west", 1))
	f.release(f.claim("web", 3))
	f.release(east)
	f.want(1, 2)
	testkit.Must(t, f.prepare(" EAST ", 1))
	f.release(f.claim("web", 2))
	f.want(1)
}

func TestAGatewayThatAPersonRecordedIsLeftAsItIs(t *testing.T) {
	f := setup(t)
	router := f.add(netbox.Address, "198.19.200.1/24")
	f.add(netbox.Address, "198.19.200.6/32")
	testkit.Must(t, f.prepare("east", 1))
	testkit.Equal(t, router.LastUpdated, f.objects()[0].LastUpdated)
	testkit.Equal(t, "{5 0 4 1 0 0}", fmt.Sprint(f.inv.Count(f.book.Usage(lan)).Counts()))
	f.claim("web", 2)
	testkit.Equal(t, "{5 1 3 1 0 0}", fmt.Sprint(f.inv.Count(f.book.Usage(lan)).Counts()))
	testkit.Fails(t, f.prepare("east", 2), netbox.ErrForeign, "gateway", "ns/web")
}

func TestFixingAndUnfixingChangesNoAddressInUseAndLeaksNone(t *testing.T) {
	f := setup(t)
	testkit.Must(t, f.prepare("east", 1))
	lease := f.claim("api", 2)
	for _, step := range []struct{ fixed, want []byte }{{[]byte{5}, []byte{1, 2, 5}}, {[]byte{2}, []byte{1, 2}}, {nil, []byte{1, 2}}, {[]byte{6}, []byte{1, 2, 6}}} {
		testkit.Must(t, f.prepare("east", 1, step.fixed...))
		_, err := f.source.Keep(t.Context(), f.pool, f.inv, lease)
		testkit.Must(t, err)
		f.claim("api", 2) // as after a restore of the claim alone
		f.want(step.want...)
	}
	f.release(lease)
	f.release(f.claim("api", 6))
	f.want(1, 6)
	testkit.Must(t, f.prepare("east", 1))
	f.want(1)
}

func TestAFixedAddressThatIsTakenStopsOnlyItsClaim(t *testing.T) {
	f := setup(t)
	f.add(netbox.Address, "198.19.200.5/32")
	testkit.Must(t, f.prepare("east", 1, 5))
	testkit.Contains(t, fmt.Sprint(f.inv.Taken), "198.19.200.5", "by a person")
	_, err := f.source.Claim(t.Context(), f.pool, f.inv, named("api"))
	testkit.Fails(t, err, netbox.ErrForeign)
	f.claim("web", 2)
	testkit.Must(t, f.prepare("east", 1))
	f.want(1, 2, 5)
}

func TestAnAddressThatNetBoxHasLostGoesToNoOtherClaim(t *testing.T) {
	f := setup(t)
	testkit.Must(t, f.prepare("east", 1))
	lease := f.claim("web", 2)
	testkit.Must(t, f.backend.Delete(t.Context(), netbox.Address, []int64{lease.ID}))
	_, err := f.source.Claim(t.Context(), f.pool, f.inv, named("next"))
	testkit.Fails(t, err, clusterapi.ErrOutOfStep, "198.19.200.2")
	testkit.Must(t, f.prepare("east", 1))
	testkit.Equal(t, []clusterapi.Name{named("web")}, f.inv.Missing)
	_, err = f.source.Keep(t.Context(), f.pool, f.inv, lease)
	testkit.Must(t, err)
	f.claim("next", 3)
}

func TestAPrefixMarkedAsAPoolGivesNoNetworkAddress(t *testing.T) {
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.Add(netboxtest.Object{Kind: netbox.Prefix, Value: space.String(), IsPool: true, VRF: "red"})
	backend, err := netboxapi.New(sim.URL, netboxtest.Token, netboxapi.Options{})
	testkit.Must(t, err)
	f := &fixture{t: t, backend: backend}
	testkit.Must(t, f.prepare("east", 1, 2))
	f.claim("web", 3)
	f.want(0, 1, 2, 3, 7)
	for _, o := range f.objects() {
		testkit.Equal(t, "red", o.VRF.Name)
	}
}

func TestAFixedAddressThatIsFreeInNetBoxGoesToNoOtherClaim(t *testing.T) {
	f := setup(t)
	testkit.Must(t, f.prepare("east", 1))
	earlier := f.claim("web", 2)
	testkit.Must(t, f.prepare("east", 1, 2))
	f.claim("web", 2) // as after a restore of the claim alone
	f.release(earlier)
	_, err := f.source.Claim(t.Context(), f.pool, f.inv, named("next"))
	testkit.Fails(t, err, clusterapi.ErrOutOfStep, "198.19.200.2")

	testkit.Must(t, f.prepare("east", 1, 2))
	testkit.Must(t, f.backend.Delete(t.Context(), netbox.Address, []int64{f.objects()[1].ID}))
	_, err = f.source.Claim(t.Context(), f.pool, f.inv, named("next"))
	testkit.Fails(t, err, clusterapi.ErrOutOfStep, "198.19.200.2")
	f.claim("api", 2)
}

func TestAClaimAndItsEntryThatGoAtOnceLeakNothing(t *testing.T) {
	f := setup(t)
	testkit.Must(t, f.prepare("east", 1, 6))
	lease, before := f.claim("api", 6), f.pool
	testkit.Must(t, f.prepare("east", 1))
	f.pool = before
	f.release(lease)
	testkit.Must(t, f.prepare("east", 1))
	f.want(1)
	testkit.Equal(t, 0, len(f.inv.Recorded))
}
