package netboxtest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// space is set aside for tests by RFC 2544.
const space = "198.18.0.0/15"

// A server is the simulator or a real NetBox, spoken to in plain HTTP.
type server struct {
	t          *testing.T
	url, token string
}

// onBoth runs a test on the simulator and, if one is named, on a real NetBox
// 4.6. That one must have nothing within space; the test removes what it adds.
func onBoth(t *testing.T, test func(t *testing.T, s server)) {
	t.Run("simulator", func(t *testing.T) {
		sim := netboxtest.NewServer(netboxtest.Options{})
		defer sim.Close()
		test(t, server{t, sim.URL, netboxtest.Token})
	})
	t.Run("real", func(t *testing.T) {
		s := server{t, strings.TrimRight(os.Getenv("NETBOX_TEST_URL"), "/"), os.Getenv("NETBOX_TEST_TOKEN")}
		if s.url == "" {
			t.Skip("set NETBOX_TEST_URL and NETBOX_TEST_TOKEN to run this on a real NetBox; see docs/testing.md")
		}
		lists := []string{"ipam/ip-addresses/?parent=", "ipam/ip-ranges/?parent=", "ipam/prefixes/?within_include="}
		for _, list := range lists {
			if len(s.list(list+space)) > 0 {
				t.Fatalf("NetBox must have nothing within %s", space)
			}
		}
		if len(s.list("extras/custom-fields/?name="+netbox.DefaultHashField)) == 0 {
			s.field(netbox.DefaultHashField, "text")
		}
		t.Cleanup(func() {
			for _, path := range []string{"tenancy/tenants/", "dcim/sites/", "ipam/vrfs/", "extras/custom-fields/"} {
				s.deleteAll(path + "?name__isw=" + prefix)
			}
		})
		t.Cleanup(func() {
			for _, list := range lists {
				s.deleteAll(list + space)
			}
		})
		test(t, s)
	})
}

// prefix starts the name of everything that the tests create.
const prefix = "netclaim_contract_"

type response struct {
	status int
	header http.Header
	body   string
}

type row struct {
	ID              int64
	Address, Prefix string
	Description     string
	DNSName         string `json:"dns_name"`
	VRF, Scope      netbox.Ref
	CustomFields    map[string]any `json:"custom_fields"`
	LastUpdated     string         `json:"last_updated"`
}

func (s server) send(method, path, body string, header ...string) response {
	s.t.Helper()
	req, err := http.NewRequest(method, s.url+"/api/"+path, strings.NewReader(body))
	testkit.Must(s.t, err)
	req.Header.Set("Authorization", "Token "+s.token)
	req.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	testkit.Must(s.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	testkit.Must(s.t, err)
	return response{resp.StatusCode, resp.Header, string(data)}
}

// want makes a request and checks its status, and that its body has the parts.
func (s server) want(status int, method, path, body string, parts ...string) response {
	s.t.Helper()
	r := s.send(method, path, body)
	if r.status != status {
		s.t.Fatalf("%s %s %s: got %d %s, want %d", method, path, body, r.status, r.body, status)
	}
	testkit.Contains(s.t, r.body, parts...)
	return r
}

func decode[T any](s server, r response) (v T) {
	s.t.Helper()
	testkit.Must(s.t, json.Unmarshal([]byte(r.body), &v))
	return v
}

func (s server) create(path, format string, args ...any) row {
	s.t.Helper()
	return decode[row](s, s.want(201, "POST", path, fmt.Sprintf(format, args...)))
}

func (s server) list(path string) []row {
	s.t.Helper()
	return decode[struct{ Results []row }](s, s.want(200, "GET", path, "")).Results
}

func (s server) deleteAll(list string) {
	path, _, _ := strings.Cut(list, "?")
	var ids []string
	for _, r := range s.list(list + "&limit=1000") {
		ids = append(ids, fmt.Sprintf(`{"id":%d}`, r.ID))
	}
	s.want(204, "DELETE", path, "["+strings.Join(ids, ",")+"]")
}

func (s server) field(name, kind string) {
	s.create("extras/custom-fields/", `{"name":%q,"type":%q,"object_types":["ipam.ipaddress","ipam.prefix","ipam.iprange"]}`, name, kind)
}

func values(rows []row) (values []string) {
	for _, r := range rows {
		values = append(values, r.Address+r.Prefix)
	}
	return values
}
