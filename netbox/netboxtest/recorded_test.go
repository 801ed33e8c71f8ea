package netboxtest_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxtest"
)

// shape returns a JSON value's structure without its content. A list is
// represented by its first item.
func shape(v any) string {
	switch v := v.(type) {
	case map[string]any:
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+":"+shape(v[key]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case []any:
		if len(v) == 0 {
			return "[]"
		}
		return "[" + shape(v[0]) + "]"
	}
	return fmt.Sprintf("%T", v)
}

func TestRepliesHaveTheShapesRecordedFromARealNetBox(t *testing.T) {
	var recording struct {
		Exchanges []struct {
			Name    string
			Request struct {
				Method, Path, Auth string
				Headers            map[string]string
				Body               json.RawMessage
			}
			Response struct {
				Status int
				Body   any
			}
		}
	}
	testkit.Must(t, json.Unmarshal(testkit.Read(t, testkit.PeerData(t, "netbox", "exchanges.json")), &recording))
	if len(recording.Exchanges) == 0 {
		t.Fatal("no exchanges")
	}
	sim := netboxtest.NewServer(netboxtest.Options{})
	defer sim.Close()
	sim.AddRef(netbox.Tenant, "t1")
	sim.AddRef(netbox.Site, "s1")
	for name, kind := range map[string]string{"environment": "text", "poolName": "text", "cfInt": "integer", "cfBool": "boolean"} {
		sim.SetField(netboxtest.Field{Name: name, Type: kind})
	}
	tokens := map[string]string{"v1 token": netboxtest.Token, "read-only v1 token": netboxtest.ReadOnlyToken}
	var etag string
	for _, e := range recording.Exchanges {
		if e.Name == "allocation inherits the VRF" { // the recording left out its parent
			parent := sim.Add(netboxtest.Object{Kind: netbox.Prefix, Value: "192.0.2.0/28", VRF: "red"})
			e.Request.Path = fmt.Sprintf("/api/ipam/prefixes/%d/available-ips/", parent.ID)
		}
		var header []string
		if e.Request.Headers["If-Match"] != "" {
			header = []string{"If-Match", etag}
		}
		s := server{t, sim.URL, tokens[e.Request.Auth]}
		r := s.send(e.Request.Method, strings.TrimPrefix(e.Request.Path, "/api/"), string(e.Request.Body), header...)
		if e.Name == "get one" {
			etag = r.header.Get("ETag")
		}
		var body any
		if r.body != "" {
			body = decode[any](s, r)
		}
		// Of these two, the simulator has only the fields that clients read.
		partial := e.Name == "status" || e.Name == "custom field by name"
		if r.status != e.Response.Status || !partial && shape(body) != shape(e.Response.Body) {
			t.Errorf("%s:\n got %d %s\nwant %d %s", e.Name, r.status, shape(body), e.Response.Status, shape(e.Response.Body))
		}
	}
}
