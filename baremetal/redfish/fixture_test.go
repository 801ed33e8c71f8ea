package redfish_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/baremetal"
	"github.com/netclaim/netclaim/baremetal/redfish"
	"github.com/netclaim/netclaim/baremetal/redfishtest"
	"github.com/netclaim/netclaim/internal/testkit"
)

const (
	v1    = "/redfish/v1"
	image = "https://images.example/redfish/boot.iso?a=1&b=2"
)

// A fixture is a BMC, a proxy, and a tenant with a lease on system 1.
type fixture struct {
	*tenant
	bmc *redfishtest.Server
}

type tenant struct {
	t                         *testing.T
	proxy                     *redfish.Proxy
	server                    *httptest.Server
	username, password, token string
	reports                   chan error
}

func newBMC(t *testing.T, opts redfishtest.Options) *redfishtest.Server {
	bmc := redfishtest.NewServer(opts)
	t.Cleanup(bmc.Close)
	return bmc
}

func setup(t *testing.T, opts redfishtest.Options) fixture {
	bmc, proxy := newBMC(t, opts), redfish.NewProxy(redfish.Options{})
	server := httptest.NewUnstartedServer(proxy)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() { proxy.Close(); server.Close() })
	server.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return fixture{(&tenant{t: t, proxy: proxy, server: server}).lease("a", bmc.BMC("1")), bmc}
}

// lease returns another tenant of the same proxy.
func (c *tenant) lease(host string, bmc baremetal.BMC) *tenant {
	next := &tenant{t: c.t, proxy: c.proxy, server: c.server, username: rand.Text(), password: rand.Text(), reports: make(chan error, 10)}
	c.proxy.Grant(host, baremetal.Access{
		Username: next.username, PasswordHash: baremetal.HashPassword(next.password), BMC: bmc,
		Report: func(err error) { next.reports <- err },
	})
	return next
}

func (c *tenant) report() error {
	if len(c.reports) == 0 {
		c.t.Fatal("nothing was reported")
	}
	return <-c.reports
}

type response struct {
	status int
	header http.Header
	body   string
}

// do sends "METHOD /path BODY", with the path exactly as written.
func (c *tenant) do(line string, headers ...string) response {
	parts := append(strings.SplitN(line, " ", 3), "")
	r, err := http.NewRequest(parts[0], c.server.URL, strings.NewReader(parts[2]))
	if err != nil {
		panic(err)
	}
	if r.URL.Opaque = parts[1]; c.token != "" {
		r.Header.Set("X-Auth-Token", c.token)
	} else if c.username != "" {
		r.SetBasicAuth(c.username, c.password)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	resp, err := c.server.Client().Do(r)
	if err != nil {
		return response{body: err.Error()}
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header, string(body)}
}

func (c *tenant) want(status int, line string, headers ...string) response {
	c.t.Helper()
	got := c.do(line, headers...)
	if got.status != status {
		c.t.Errorf("%.200s: got %d %.300s, want %d", line, got.status, got.body, status)
	}
	return got
}

func (c *tenant) loginLine() string {
	return fmt.Sprintf(`POST %s/SessionService/Sessions {"UserName":%q,"Password":%q}`, v1, c.username, c.password)
}

// session logs in, and returns the tenant that uses the token, and the session's path.
func (c *tenant) session() (*tenant, string) {
	got, with := c.want(http.StatusCreated, c.loginLine()), *c
	with.token = got.header.Get("X-Auth-Token")
	return &with, got.header.Get("Location")
}

func (c *tenant) members(path string) (paths []string) {
	var collection struct {
		Members []map[string]string
		Count   int `json:"Members@odata.count"`
	}
	testkit.Must(c.t, json.Unmarshal([]byte(c.want(http.StatusOK, "GET "+path).body), &collection))
	testkit.Equal(c.t, len(collection.Members), collection.Count)
	for _, member := range collection.Members {
		paths = append(paths, member["@odata.id"])
	}
	return paths
}

// dialects are the ways in which BMCs differ.
var dialects = map[string]redfishtest.Options{
	"plain":           {Systems: 2},
	"media on system": {Systems: 2, MediaOnSystem: true, SharedManager: true},
	"patches":         {Systems: 2, NoMediaActions: true, SettingsObject: true},
	"absolute, tasks": {Systems: 2, AbsoluteLinks: true, Tasks: true},
	"no sessions":     {Systems: 2, NoSessions: true, PlainHTTP: true},
}
