package floatingip_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/simtest"
)

// A fixture is a simulator with a routed network, and a client.
type fixture struct {
	*neutrontest.Server
	*floatingip.Client
	t               testing.TB
	public, private floatingip.Network
	opts            floatingip.Options
}

func setup(t testing.TB, opts neutrontest.Options) *fixture {
	f := &fixture{Server: neutrontest.NewServer(opts), t: t, opts: floatingip.Options{Instance: " Prod\n"}}
	t.Cleanup(f.Close)
	f.public, f.private = f.AddExternalNetwork("public", "198.18.0.0/16", "203.0.113.0/24"), f.AddNetwork("private", "10.0.0.0/16")
	f.AddRouter(f.public, f.private)
	f.restart()
	return f
}

func (f *fixture) restart() {
	config, err := neutron.FromEnv(f.Getenv)
	testkit.Must(f.t, err)
	backend, err := neutron.New(config)
	testkit.Must(f.t, err)
	f.Client, err = floatingip.NewClient(backend, f.opts)
	testkit.Must(f.t, err)
}

func claim(name string) floatingip.Claim {
	return floatingip.Claim{Namespace: "ns", Name: name, Network: "public"}
}

// onServer returns a claim for a new server of that name.
func (f *fixture) onServer(name string) floatingip.Claim {
	f.AddPort(f.private, name)
	c := claim(name)
	c.Node, c.OnlyAttached = &floatingip.Node{Name: name, Server: name}, true
	return c
}

// sync serves a claim and records the result in it.
func (f *fixture) sync(c *floatingip.Claim) floatingip.Result {
	f.t.Helper()
	got, err := f.Claim(f.t.Context(), *c)
	if err != nil {
		f.t.Error(err)
	}
	c.ID, c.PortID = got.ID, got.PortID
	return got
}

// cost returns the requests and writes of act.
func (f *fixture) cost(act func()) [2]int {
	requests, writes := f.Requests(), f.Writes()
	act()
	return [2]int{f.Requests() - requests, f.Writes() - writes}
}

func each(claims []floatingip.Claim, act func(*floatingip.Claim)) {
	var group sync.WaitGroup
	for i := range claims {
		group.Go(func() { act(&claims[i]) })
	}
	group.Wait()
}

func TestAThousandAddressesCostOneWriteEachAndOneListAtRest(t *testing.T) {
	f := setup(t, neutrontest.Options{MaxPageSize: 400})
	claims := make([]floatingip.Claim, 1000)
	for i := range claims {
		claims[i] = f.onServer(fmt.Sprint("s", i))
		claims[i].PortNetwork, claims[i].Subnet = "private", f.public.SubnetIDs[0]
		f.Expect(*claims[i].Node)
	}
	// One after the other, so that nothing is shared by luck. The reads are the
	// version, the addresses, two of networks, and ten of ports.
	testkit.Equal(t, [2]int{1014, 1000}, f.cost(func() {
		for i := range claims {
			f.sync(&claims[i])
		}
	}))
	syncAll := func() { each(claims, func(c *floatingip.Claim) { f.sync(c) }) }
	f.restart()
	testkit.Equal(t, [2]int{4 + 2, 0}, f.cost(syncAll))
	testkit.Equal(t, [2]int{1 + 2, 0}, f.cost(func() { testkit.Must(t, f.Refresh(t.Context())); syncAll() }))
	releaseAll := func() {
		each(claims, func(c *floatingip.Claim) {
			if _, err := f.Release(t.Context(), *c); err != nil {
				t.Error(err)
			}
		})
	}
	testkit.Equal(t, [2]int{1000, 1000}, f.cost(releaseAll))
	testkit.Equal(t, [2]int{}, f.cost(releaseAll))
	testkit.Equal(t, 0, len(f.Addresses()))
}

func TestNetworksAndSubnetsAreFoundAsPeopleWriteThem(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.AddNetwork("public", "10.9.0.0/24")
	f.AddExternalNetwork("twin", "192.0.2.0/25")
	f.AddExternalNetwork("twin", "192.0.2.128/25")
	try := func(network, subnet string) (floatingip.Result, error) {
		c := claim(fmt.Sprint("c", len(f.Addresses())))
		c.Network, c.Subnet = network, subnet
		return f.Claim(t.Context(), c)
	}
	works := func(network, subnet, prefix string) {
		t.Helper()
		got, err := try(network, subnet)
		testkit.Must(t, err)
		testkit.Contains(t, got.IP.String(), prefix)
	}
	works(" Public\r\n", "", "198.18.")
	works(strings.ToUpper(f.public.ID), f.public.SubnetIDs[1]+" ", "203.0.113.")
	_, err := try("public", "public-1")
	testkit.Fails(t, err, floatingip.ErrNoSubnet, `"public-1"`, f.public.SubnetIDs[1])
	f.Share(f.public)
	works("public", "public-1", "203.0.113.")
	works("public", "203.0.113.7/24", "203.0.113.")
	for network, want := range map[string]string{"twin": "give the ID", "private": "no external network", "public&name=twin": "no external network"} {
		_, err = try(network, "")
		testkit.Fails(t, err, floatingip.ErrNoNetwork, want)
	}
	f.AddExternalNetwork("new", "198.51.100.0/24")
	works("new", "", "198.51.100.")
}

func TestANetworkThatIsMadeAgainUnderItsNameIsFound(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.SetFault(simtest.Once(http.MethodGet, "networks", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, `{"networks":[{"id":"deleted","name":"public"}]}`)
	}))
	testkit.Equal(t, f.public.ID, f.sync(new(claim("web"))).NetworkID)
}

func TestBadInputIsRefusedWithoutACall(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	for want, edit := range map[string]func(*floatingip.Claim){
		`"a] b"`:    func(c *floatingip.Claim) { c.Name = "a] b" },
		"namespace": func(c *floatingip.Claim) { c.Namespace = "" },
		"network":   func(c *floatingip.Claim) { c.Network = " " },
		`"fd00::1"`: func(c *floatingip.Claim) { c.Address = "fd00::1" },
	} {
		c := claim("web")
		edit(&c)
		_, err := f.Claim(t.Context(), c)
		testkit.Fails(t, err, floatingip.ErrInvalid, want)
	}
	for _, instance := range []string{"", "a b", "a/b", strings.Repeat("a", 41)} {
		_, err := floatingip.NewClient(nil, floatingip.Options{Instance: instance})
		testkit.Fails(t, err, floatingip.ErrInvalid, "instance")
	}
	_, err := floatingip.NewClient(nil, floatingip.Options{Instance: "prod"})
	testkit.Fails(t, err, floatingip.ErrInvalid, "backend is required")
	testkit.Equal(t, 0, f.Requests())
}

func TestANodeWithoutAServerCostsNoCall(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.sync(new(f.onServer("a")))
	c := claim("web")
	c.Node, c.OnlyAttached = &floatingip.Node{Name: "n1"}, true
	testkit.Equal(t, [2]int{}, f.cost(func() {
		_, err := f.Claim(t.Context(), c)
		testkit.Fails(t, err, floatingip.ErrNoServer, "n1")
	}))
}

func TestAHundredTriesWithoutARouterAddNoAddress(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.private = f.AddNetwork("unrouted", "10.1.0.0/24")
	member, plain := f.onServer("a"), f.onServer("b")
	plain.OnlyAttached = false
	for range 100 {
		for _, c := range []*floatingip.Claim{&member, &plain} {
			got, err := f.Claim(t.Context(), *c)
			testkit.Fails(t, err, floatingip.ErrNoRouter)
			c.ID = got.ID
		}
	}
	testkit.Equal(t, 1, len(f.Addresses()))
	testkit.Equal(t, []string{"", f.Addresses()[0].ID}, []string{member.ID, plain.ID})
}

func TestAnAttachThatLandsBeforeItsRetryIsKeptIfItIsOurs(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	c, later := f.onServer("a"), make(chan func(), 1)
	f.SetFault(simtest.Once(http.MethodPost, "floatingips", simtest.Postpone(later)))
	_, err := f.Claim(t.Context(), c)
	testkit.Fails(t, err, floatingip.ErrUnavailable)
	before := func(act func()) simtest.Fault {
		return simtest.Once(http.MethodPost, "floatingips", func(w http.ResponseWriter, r *http.Request, sim http.Handler) { act(); sim.ServeHTTP(w, r) })
	}
	f.SetFault(before(<-later))
	got := f.sync(&c)
	testkit.Equal(t, []floatingip.Address{got.Address}, f.Addresses(), byValue)

	c = claim("b")
	port := f.AddPort(f.private, "b")
	c.Node, c.OnlyAttached = &floatingip.Node{Name: "b", Server: "b"}, true
	f.SetFault(before(func() { f.AddAddress(f.public, port.ID, "theirs") }))
	got, err = f.Claim(t.Context(), c)
	testkit.Fails(t, err, floatingip.ErrPortInUse, f.Addresses()[1].IP.String())
	testkit.Equal(t, "", got.ID)
}

func TestAChangeSinceTheLastListIsNotOverwritten(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	c, stranger := f.onServer("a"), f.AddPort(f.private, "stranger")
	f.sync(&c)
	f.Attach(c.ID, stranger.ID)
	c.Node = f.onServer("b").Node
	got, err := f.Claim(t.Context(), c)
	testkit.Fails(t, err, floatingip.ErrInUse, stranger.ID)
	testkit.Equal(t, []string{"", "stranger"}, []string{got.PortID, f.Addresses()[0].At.Server})

	f.Attach(c.ID, "")
	testkit.Equal(t, "b", f.sync(&c).At.Server)
}

func TestAListThatIsOlderThanOurWritesDoesNotUndoThem(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	old, fresh := claim("old"), claim("fresh")
	f.sync(&old)
	f.SetFault(simtest.Once(http.MethodGet, "floatingips", func(w http.ResponseWriter, r *http.Request, sim http.Handler) {
		sim.ServeHTTP(w, r) // the reply leaves when this function returns
		f.sync(new(fresh))
		if _, err := f.Release(r.Context(), old); err != nil {
			t.Error(err)
		}
	}))
	testkit.Must(t, f.Refresh(t.Context()))
	testkit.Equal(t, [2]int{}, f.cost(func() { f.sync(&fresh) }))
	found, err := f.Lookup(t.Context(), claim("old"))
	testkit.Must(t, err)
	testkit.Equal(t, "", found.ID)
}

func TestAnAddressThatAnotherProcessMadeIsNotTakenForLost(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.sync(new(claim("first")))
	c := claim("web")
	c.ID = f.AddAddress(f.public, "", "[netclaim prod/ns/web]").ID
	testkit.Equal(t, [2]int{1, 0}, f.cost(func() { f.sync(&c) }))
}

func TestAFailedListCreatesAndReleasesNothing(t *testing.T) {
	for _, collection := range []string{"floatingips", "networks", "ports"} {
		f := setup(t, neutrontest.Options{})
		f.SetFault(simtest.On(http.MethodGet, collection, simtest.Down))
		_, err := f.Claim(t.Context(), f.onServer("a"))
		testkit.Fails(t, err, floatingip.ErrUnavailable, "cannot list "+collection)
		testkit.Equal(t, 0, f.Writes())
	}
}

func TestACloudWithoutPortDetailsWorks(t *testing.T) {
	f := setup(t, neutrontest.Options{NoPortDetails: true})
	c := f.onServer("a")
	f.sync(&c)
	f.AddPort(f.private, "a") // a second port must not make it ambiguous now
	f.restart()
	testkit.Equal(t, 0, f.cost(func() { f.sync(&c) })[1])
}

func TestClaimsForOneExistingAddressDoNotFight(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.SetFault(func(w http.ResponseWriter, r *http.Request, sim http.Handler) {
		r.Header.Del("If-Match") // on real databases it is no lock
		simtest.Slow(time.Millisecond)(w, r, sim)
	})
	ip := f.AddAddress(f.public, "", "").IP.String()
	claims := []floatingip.Claim{f.onServer("a"), f.onServer("b"), f.onServer("c")}
	each(claims, func(c *floatingip.Claim) {
		c.Address = ip
		if got, err := f.Claim(t.Context(), *c); got.PortID == "" {
			testkit.Fails(t, err, floatingip.ErrInUse)
		}
	})
	testkit.Equal(t, 1, f.Writes())
}

func TestConcurrentCallsForOneClaimMakeOneAddress(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	each([]floatingip.Claim{claim("web"), claim("web"), claim("web"), claim("web")}, func(c *floatingip.Claim) { f.sync(c) })
	testkit.Equal(t, 1, f.Writes())
}

func TestAMisspeltNetworkCostsNoRetainedAddress(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.AddAddress(f.public, "", "[netclaim prod/ns/web retain]")
	c := claim("web")
	c.Network = "another-pubilc"
	got, err := f.Claim(t.Context(), c)
	testkit.Fails(t, err, floatingip.ErrNoNetwork)
	c.ID = got.ID
	_, err = f.Release(t.Context(), c)
	testkit.Must(t, err)
	testkit.Equal(t, 0, f.Writes())
}

func TestARetainedAddressInUseIsRestoredThoughTheNetworkWasEdited(t *testing.T) {
	f := setup(t, neutrontest.Options{})
	f.AddRouter(f.AddExternalNetwork("other", "192.0.2.0/24"), f.private)
	c := f.onServer("web")
	c.Set, c.Retain = "edge", true
	id := f.sync(&c).ID

	f.restart()
	c.Network, c.ID, c.PortID = "other", "", ""
	found, err := f.AddressesOfSet(t.Context(), c.Namespace, c.Set, c.Network)
	testkit.Must(t, err)
	testkit.Equal(t, 1, len(found))
	testkit.Equal(t, id, f.sync(&c).ID)
}
