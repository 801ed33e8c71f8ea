package netboxapi_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
	"github.com/netclaim/netclaim/netbox/netboxtest"
	"github.com/netclaim/netclaim/simtest"
)

func simulator(t *testing.T, opts netboxtest.Options) *netboxtest.Server {
	sim := netboxtest.NewServer(opts)
	t.Cleanup(sim.Close)
	return sim
}

func connect(t *testing.T, address, token string, opts netboxapi.Options) *netboxapi.Client {
	t.Helper()
	c, err := netboxapi.New(address, token, opts)
	testkit.Must(t, err)
	return c
}

func TestAddressesAndTokensAreReadAsPeopleWriteThem(t *testing.T) {
	sim := simulator(t, netboxtest.Options{TLS: true})
	sim.AddPrefix("10.0.0.0/24")
	host := strings.TrimPrefix(sim.URL, "https://")
	for _, address := range []string{host, host + "/", sim.URL + "/\r\n", " HTTPS://" + host, sim.URL + "/api/"} {
		for _, token := range []string{netboxtest.Token + "\n", netboxtest.TokenV2, "Bearer " + netboxtest.TokenV2, "token " + netboxtest.Token} {
			found, err := connect(t, address, token, netboxapi.Options{TLS: sim.TLSConfig()}).List(t.Context(), netbox.Prefix, netbox.Query{})
			testkit.Must(t, err)
			testkit.Equal(t, sim.URL+"/ipam/prefixes/1", found[0].URL)
		}
	}
}

func TestBadSettingsAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, test := range [][3]string{
		{"", "t", "address"}, {"ftp://secret", "t", "address"}, {"https://me:secret@host", "t", "no user"},
		{"host", "", "token"}, {"host", "secret\nX-Injected: 1", "token"},
	} {
		_, err := netboxapi.New(test[0], test[1], netboxapi.Options{})
		if testkit.Fails(t, err, nil, test[2]); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q quotes the input", err)
		}
	}
}

func TestFailuresGiveOneShortStableMessage(t *testing.T) {
	answer := func(status int, body string) simtest.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	page := "<html>" + strings.Repeat("Please log in. ", 500)
	for name, test := range map[string]struct {
		token string
		fault simtest.Fault
		cause error
		part  string
	}{
		"wrong token":       {token: "wrongtoken", cause: netbox.ErrUnauthorized, part: "Invalid v1 token"},
		"read-only token":   {token: netboxtest.ReadOnlyToken, cause: netbox.ErrUnauthorized, part: "read-only"},
		"token is repeated": {fault: answer(403, `{"detail":"bad `+netboxtest.Token+`"}`), cause: netbox.ErrUnauthorized, part: "[token]"},
		"down":              {fault: simtest.Down, cause: netbox.ErrUnavailable, part: "502"},
		"hangs":             {fault: simtest.Hang, cause: netbox.ErrUnavailable, part: "in time"},
		"drops connections": {fault: simtest.LoseReply, cause: netbox.ErrUnavailable, part: "cannot reach"},
		"login page":        {fault: answer(200, page), cause: netbox.ErrUnavailable, part: "not NetBox's"},
		"another API":       {fault: answer(200, "{}"), cause: netbox.ErrUnavailable, part: "not NetBox's"},
		"another site":      {fault: answer(404, page), cause: netbox.ErrSetup, part: "404"},
		"rate limit":        {fault: answer(429, "{}"), cause: netbox.ErrUnavailable, part: "429"},
	} {
		t.Run(name, func(t *testing.T) {
			sim := simulator(t, netboxtest.Options{})
			sim.SetFault(test.fault)
			if test.token == "" {
				test.token = netboxtest.Token
			}
			var opts netboxapi.Options
			if name == "hangs" {
				opts.Timeout = 50 * time.Millisecond
			}
			c := connect(t, sim.URL, test.token, opts)
			_, err := c.Create(t.Context(), netbox.Prefix, nil)
			_, again := c.Create(t.Context(), netbox.Prefix, nil)
			testkit.Fails(t, err, test.cause, test.part)
			if message := fmt.Sprint(err); len(message) > 200 || strings.Contains(message, test.token) || message != fmt.Sprint(again) {
				t.Errorf("first %q, then %q", message, again)
			}
		})
	}
}

func TestTLSIsVerified(t *testing.T) {
	_, err := connect(t, simulator(t, netboxtest.Options{TLS: true}).URL, netboxtest.Token, netboxapi.Options{}).Schema(t.Context())
	testkit.Fails(t, err, netbox.ErrSetup, "not trusted")
	_, err = connect(t, strings.TrimPrefix(simulator(t, netboxtest.Options{}).URL, "http://"), netboxtest.Token, netboxapi.Options{}).Schema(t.Context())
	testkit.Fails(t, err, netbox.ErrSetup, "plain HTTP")
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other host was called") }))
	defer other.Close()
	sim := simulator(t, netboxtest.Options{MaxPageSize: 2})
	for i := range 5 {
		sim.AddPrefix(fmt.Sprintf("10.%d.0.0/16", i))
	}
	c := connect(t, sim.URL, netboxtest.Token, netboxapi.Options{})

	sim.SetFault(func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		r.Host = other.Listener.Addr().String() // so the next link names it
		simulator.ServeHTTP(w, r)
	})
	found, err := c.List(t.Context(), netbox.Prefix, netbox.Query{})
	testkit.Must(t, err)
	testkit.Equal(t, 5, len(found))

	sim.SetFault(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, other.URL+"/login", http.StatusTemporaryRedirect)
	})
	_, err = c.Schema(t.Context())
	testkit.Fails(t, err, netbox.ErrSetup, "redirects to "+other.URL)
}

func TestPagingMissesNothingWhenRowsAreDeletedMeanwhile(t *testing.T) {
	sim := simulator(t, netboxtest.Options{MaxPageSize: 2})
	for i := range 5 {
		sim.AddPrefix(fmt.Sprintf("10.%d.0.0/16", 9-i))
	}
	remove := sync.OnceFunc(func() { sim.Delete(netbox.Prefix, 1) })
	sim.SetFault(func(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
		simulator.ServeHTTP(w, r)
		remove()
	})
	found, err := connect(t, sim.URL, netboxtest.Token, netboxapi.Options{}).List(t.Context(), netbox.Prefix, netbox.Query{})
	testkit.Must(t, err)
	testkit.Equal(t, 5, len(found))
}

func TestAStatusOfTheAdministratorsOwnIsRead(t *testing.T) {
	sim := simulator(t, netboxtest.Options{})
	sim.Add(netboxtest.Object{Kind: netbox.Address, Value: "10.0.0.1", Status: "quarantine"})
	found, err := connect(t, sim.URL, netboxtest.Token, netboxapi.Options{}).List(t.Context(), netbox.Address, netbox.Query{})
	testkit.Must(t, err)
	testkit.Equal(t, "quarantine", found[0].Status)
}

func ExampleNew() {
	sim := netboxtest.NewServer(netboxtest.Options{TLS: true})
	defer sim.Close()

	backend, err := netboxapi.New(sim.URL, "expired", netboxapi.Options{TLS: sim.TLSConfig()})
	if err != nil {
		log.Panic(err)
	}
	_, err = backend.Schema(context.Background())
	fmt.Println(errors.Is(err, netbox.ErrUnauthorized), err)
	// Output: true NetBox does not accept the token for status/: Invalid v1 token
}
