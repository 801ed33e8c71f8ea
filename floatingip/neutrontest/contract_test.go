package neutrontest_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netclaim/netclaim/floatingip"
	"github.com/netclaim/netclaim/floatingip/neutron"
	"github.com/netclaim/netclaim/floatingip/neutrontest"
	"github.com/netclaim/netclaim/internal/openstacklab"
	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/internal/transport"
)

func TestTheContractHoldsOnTheSimulator(t *testing.T) {
	sim := neutrontest.NewServer(neutrontest.Options{})
	defer sim.Close()
	runContract(t, sim, neutrontest.CredentialID)
}

func TestTheContractHoldsOnRealKeystoneAndNeutron(t *testing.T) {
	project := openstacklab.Require(t)
	runContract(t, project, project.AddCredential(neutrontest.CredentialName, neutrontest.CredentialSecret))
}

var byValue = cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{})

type contract struct {
	openstacklab.Cloud
	*neutron.Client
	credentialID    string
	public, private floatingip.Network
	a, b            floatingip.Endpoint
}

func runContract(t *testing.T, cloud openstacklab.Cloud, credentialID string) {
	c := &contract{Cloud: cloud, credentialID: credentialID}
	c.Client = c.connect(t, nil)
	c.public = c.AddExternalNetwork("public", "203.0.113.0/24", "198.51.100.0/29")
	c.private = c.AddNetwork("private", "10.0.0.0/24", "fd00::/64")
	c.AddRouter(c.public, c.private)
	c.a, c.b = endpoint(c.AddPort(c.private, "server-a", "10.0.0.11")), endpoint(c.AddPort(c.private, "server-b", "10.0.0.12"))
	for _, part := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"logins", c.logins}, {"networks and subnets", c.networks}, {"ports", c.ports}, {"an address's life", c.life},
		{"refusals", c.refusals}, {"limits", c.limits}, {"one address for a port", c.race}, {"pages", c.pages}, {"beyond the adapter", c.raw},
	} {
		t.Run(part.name, part.run)
		for _, a := range c.all(t) {
			testkit.Must(t, c.Delete(t.Context(), a))
		}
	}
}

func endpoint(p floatingip.Port) floatingip.Endpoint {
	return floatingip.Endpoint{PortID: p.ID, FixedIP: p.FixedIPs[0], Server: p.Server, NetworkID: p.NetworkID}
}

// connect returns a client whose requests to Neutron pass through edit.
func (c *contract) connect(t *testing.T, edit func(*http.Request), env ...string) *neutron.Client {
	config, err := neutron.FromEnv(openstacklab.Getenv(append(c.Environ(), env...)...))
	testkit.Must(t, err)
	config.WrapTransport = func(next http.RoundTripper) http.RoundTripper {
		return transport.Func(func(r *http.Request) (*http.Response, error) {
			if edit != nil && strings.Contains(r.URL.Path, "/v2.0/") {
				r = r.Clone(r.Context())
				edit(r)
			}
			return next.RoundTrip(r)
		})
	}
	client, err := neutron.New(config)
	testkit.Must(t, err)
	return client
}

func (c *contract) all(t *testing.T) []floatingip.Address {
	all, err := c.Addresses(t.Context())
	testkit.Must(t, err)
	return all
}

func (c *contract) create(t *testing.T, at floatingip.Endpoint) floatingip.Address {
	t.Helper()
	a, err := c.Create(t.Context(), floatingip.Address{NetworkID: c.public.ID, At: at, Description: "größer"}, c.public.SubnetIDs[0])
	testkit.Must(t, err)
	return a
}

func refused(t *testing.T, err, cause error, status int, kind string) {
	t.Helper()
	testkit.Fails(t, err, cause)
	if reply, ok := errors.AsType[*neutron.Error](err); !ok || reply.Status != status || reply.Type != kind {
		t.Errorf("got %v, want %d %s", err, status, kind)
	}
}

func (c *contract) logins(t *testing.T) {
	secret := "OS_APPLICATION_CREDENTIAL_SECRET=" + neutrontest.CredentialSecret
	for _, env := range [][]string{
		{"OS_USERNAME=", "OS_PASSWORD=", "OS_APPLICATION_CREDENTIAL_ID=" + c.credentialID, secret},
		{"OS_PASSWORD=", "OS_APPLICATION_CREDENTIAL_NAME=" + neutrontest.CredentialName, secret},
		{"OS_DOMAIN_NAME=", "OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_DOMAIN_ID=default", "OS_AUTH_URL=" + strings.TrimSuffix(c.Getenv("OS_AUTH_URL"), "v3")},
	} {
		_, err := c.connect(t, nil, env...).Addresses(t.Context())
		testkit.Must(t, err)
	}
	refused(t, c.connect(t, nil, "OS_PASSWORD=wrong").Login(t.Context()), floatingip.ErrUnauthorized, 401, "")
	testkit.Fails(t, c.connect(t, nil, "OS_REGION_NAME=Nowhere").Login(t.Context()), floatingip.ErrRefused, "OS_REGION_NAME")

	var tokens []string
	_, err := c.connect(t, func(r *http.Request) {
		if tokens = append(tokens, r.Header.Get("X-Auth-Token")); len(tokens) == 1 {
			r.Header.Set("X-Auth-Token", "expired")
		}
	}).Addresses(t.Context())
	if testkit.Must(t, err); len(tokens) != 2 || tokens[0] == tokens[1] {
		t.Errorf("a refused token led to %d requests, want a second with a new token", len(tokens))
	}
}

func (c *contract) networks(t *testing.T) {
	sortIDs := cmpopts.SortSlices(func(a, b string) bool { return a < b })
	for external, want := range map[bool]floatingip.Network{true: c.public, false: c.private} {
		got, err := c.Networks(t.Context(), external)
		testkit.Must(t, err)
		got = slices.DeleteFunc(got, func(n floatingip.Network) bool { return n.ID != c.public.ID && n.ID != c.private.ID })
		testkit.Equal(t, []floatingip.Network{want}, got, sortIDs)
	}
	hidden, err := c.Subnets(t.Context(), c.public.ID)
	testkit.Must(t, err)
	testkit.Equal(t, nil, hidden)

	shared := c.AddExternalNetwork("shared", "192.0.2.0/24")
	c.Share(shared)
	got, err := c.Subnets(t.Context(), shared.ID)
	testkit.Must(t, err)
	testkit.Equal(t, []floatingip.Subnet{{ID: shared.SubnetIDs[0], Name: shared.Name + "-0", CIDR: netip.MustParsePrefix("192.0.2.0/24")}}, got, byValue)
}

func (c *contract) ports(t *testing.T) {
	servers := []string{"server-b"}
	for i := range 250 {
		servers = append(servers, fmt.Sprintf("%064d", i))
	}
	got, err := c.Ports(t.Context(), servers)
	testkit.Must(t, err)
	want := floatingip.Port{ID: c.b.PortID, NetworkID: c.private.ID, Server: "server-b", FixedIPs: []netip.Addr{c.b.FixedIP}, SubnetIDs: c.private.SubnetIDs[:1]}
	testkit.Equal(t, []floatingip.Port{want}, got, byValue)
}

func (c *contract) life(t *testing.T) {
	ctx := t.Context()
	a := c.create(t, c.a)
	if !netip.MustParsePrefix("203.0.113.0/24").Contains(a.IP) || time.Since(a.Created).Abs() > 10*time.Minute {
		t.Errorf("made %+v", a)
	}
	want := floatingip.Address{ID: a.ID, IP: a.IP, NetworkID: c.public.ID, At: c.a, Description: "größer", Created: a.Created}
	testkit.Equal(t, want, a, byValue)

	// A reply must have the revision that the next write needs.
	update := func(move bool) {
		t.Helper()
		got, err := c.Update(ctx, want, move)
		testkit.Must(t, err)
		if got.Revision <= want.Revision {
			t.Errorf("the revision went from %d to %d", want.Revision, got.Revision)
		}
		want.Revision = got.Revision
		testkit.Equal(t, want, got, byValue)
		testkit.Equal(t, []floatingip.Address{want}, c.all(t), byValue)
	}
	want.Description = strings.Repeat("é", 255)
	update(false)
	_, err := c.Update(ctx, a, true)
	refused(t, err, floatingip.ErrStale, 412, "RevisionNumberConstraintFailed")
	refused(t, c.Delete(ctx, a), floatingip.ErrStale, 412, "RevisionNumberConstraintFailed")
	doomed := endpoint(c.AddPort(c.private, "server-c", "10.0.0.13"))
	for _, want.At = range []floatingip.Endpoint{c.b, {}, doomed} {
		want.Description = "on " + want.At.Server
		update(true)
	}

	c.DeletePort(doomed.PortID)
	refused(t, c.Delete(ctx, want), floatingip.ErrStale, 412, "RevisionNumberConstraintFailed")
	want = c.all(t)[0]
	testkit.Equal(t, floatingip.Endpoint{}, want.At, byValue)
	want.At = c.a
	update(true)
	testkit.Must(t, c.Delete(ctx, want))
	refused(t, c.Delete(ctx, want), floatingip.ErrLost, 404, "FloatingIPNotFound")
	_, err = c.Update(ctx, want, true)
	refused(t, err, floatingip.ErrLost, 404, "FloatingIPNotFound")
}

func (c *contract) refusals(t *testing.T) {
	const unknown = "00000000-0000-4000-8000-000000000000"
	unrouted := endpoint(c.AddPort(c.AddNetwork("unrouted", "10.1.0.0/24"), "server-d"))
	two := c.AddPort(c.private, "server-e", "10.0.0.21", "10.0.0.22")
	six := c.AddPort(c.private, "server-f", "fd00::21")
	c.create(t, c.a)
	idle := c.create(t, floatingip.Endpoint{})
	for _, test := range []struct {
		at     floatingip.Endpoint
		cause  error
		status int
		kind   string
	}{
		{c.a, floatingip.ErrPortInUse, 409, "FloatingIPPortAlreadyAssociated"},
		{unrouted, floatingip.ErrNoRouter, 404, "ExternalGatewayForFloatingIPNotFound"},
		{floatingip.Endpoint{PortID: unknown}, floatingip.ErrNoPort, 404, "PortNotFound"},
		{floatingip.Endpoint{PortID: two.ID}, floatingip.ErrRefused, 400, "BadRequest"},
		{floatingip.Endpoint{PortID: six.ID}, floatingip.ErrRefused, 400, "BadRequest"},
		{floatingip.Endpoint{PortID: c.b.PortID, FixedIP: c.a.FixedIP}, floatingip.ErrRefused, 400, "BadRequest"},
	} {
		idle.At = test.at
		_, err := c.Create(t.Context(), idle, "")
		refused(t, err, test.cause, test.status, test.kind)
		_, err = c.Update(t.Context(), idle, true)
		refused(t, err, test.cause, test.status, test.kind)
	}
	_, err := c.Create(t.Context(), floatingip.Address{NetworkID: unknown}, "")
	refused(t, err, floatingip.ErrNoNetwork, 404, "NetworkNotFound")
	_, err = c.Create(t.Context(), floatingip.Address{NetworkID: c.private.ID}, "")
	refused(t, err, floatingip.ErrRefused, 400, "BadRequest")
	_, err = c.Create(t.Context(), floatingip.Address{NetworkID: c.public.ID}, c.private.SubnetIDs[0])
	refused(t, err, floatingip.ErrRefused, 400, "InvalidInput")
	testkit.Equal(t, 2, len(c.all(t)))

	for _, ip := range two.FixedIPs {
		testkit.Equal(t, ip, c.create(t, floatingip.Endpoint{PortID: two.ID, FixedIP: ip}).At.FixedIP, byValue)
	}
}

func (c *contract) limits(t *testing.T) {
	tiny := floatingip.Address{NetworkID: c.AddExternalNetwork("tiny", "198.18.0.0/30").ID}
	_, err := c.Create(t.Context(), tiny, "")
	testkit.Must(t, err)
	_, err = c.Create(t.Context(), tiny, "")
	refused(t, err, floatingip.ErrExhausted, 409, "IpAddressGenerationFailure")

	c.SetQuota(1)
	defer c.SetQuota(-1)
	_, err = c.Create(t.Context(), floatingip.Address{NetworkID: c.public.ID}, "")
	refused(t, err, floatingip.ErrQuota, 409, "OverQuota")
}

func (c *contract) race(t *testing.T) {
	var (
		group sync.WaitGroup
		won   atomic.Int32
	)
	for range 4 {
		group.Go(func() {
			if _, err := c.Create(t.Context(), floatingip.Address{NetworkID: c.public.ID, At: c.b}, ""); err == nil {
				won.Add(1)
			} else {
				testkit.Fails(t, err, floatingip.ErrPortInUse)
			}
		})
	}
	group.Wait()
	testkit.Equal(t, []int{1, 1}, []int{int(won.Load()), len(c.all(t))})
}

func (c *contract) pages(t *testing.T) {
	for range 3 {
		c.create(t, floatingip.Endpoint{})
	}
	for _, loseMarker := range []bool{false, true} {
		requests := 0
		got, err := c.connect(t, func(r *http.Request) {
			query := r.URL.Query()
			if requests++; requests == 2 && loseMarker {
				query.Set("marker", "00000000-0000-4000-8000-000000000000")
			}
			query.Set("limit", "2")
			r.URL.RawQuery = query.Encode()
		}).Addresses(t.Context())
		testkit.Must(t, err)
		testkit.Equal(t, c.all(t), got, byValue)
		testkit.Equal(t, map[bool]int{false: 2, true: 3}[loseMarker], requests)
	}
}

// raw covers requests that the adapter never makes, and other clients may.
func (c *contract) raw(t *testing.T) {
	withBody := func(body string) *neutron.Client {
		return c.connect(t, func(r *http.Request) {
			r.Body, r.GetBody, r.ContentLength = io.NopCloser(strings.NewReader(body)), nil, int64(len(body))
		})
	}
	a := c.create(t, c.a)
	got, err := withBody(`{"floatingip":{}}`).Update(t.Context(), a, false)
	testkit.Must(t, err)
	testkit.Equal(t, "", got.At.PortID)

	network := fmt.Sprintf(`"floating_network_id":%q`, c.public.ID)
	for body, cause := range map[string]error{
		`{"floatingips":[{` + network + `},{` + network + `}]}`:                             floatingip.ErrRefused,
		`{"floatingip":{` + network + `,"tags":["a"]}}`:                                     floatingip.ErrRefused,
		`{"floatingip":{` + network + `,"description":"` + strings.Repeat("x", 256) + `"}}`: floatingip.ErrRefused,
		`{"floatingip":{` + network + `,"floating_ip_address":"203.0.113.99"}}`:             floatingip.ErrForbidden,
	} {
		_, err := withBody(body).Create(t.Context(), a, "")
		testkit.Fails(t, err, cause)
	}

	withQuery := func(query string) ([]floatingip.Address, error) {
		return c.connect(t, func(r *http.Request) { r.URL.RawQuery += "&" + query }).Addresses(t.Context())
	}
	for query, want := range map[string]int{"description=gr%C3%B6%C3%9Fer&description=other": 1, "description=gr": 0} {
		found, err := withQuery(query)
		testkit.Must(t, err)
		testkit.Equal(t, want, len(found))
	}
	_, err = withQuery("device_id=server-a")
	refused(t, err, floatingip.ErrRefused, 400, "HTTPBadRequest")
	_, err = withQuery("description=" + strings.Repeat("x", 8200))
	refused(t, err, floatingip.ErrUnavailable, 414, "")
}
