package netboxtest_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/netclaim/netclaim/internal/testkit"
	"github.com/netclaim/netclaim/netbox"
	"github.com/netclaim/netclaim/netbox/netboxapi"
)

const (
	addresses = "ipam/ip-addresses/"
	prefixes  = "ipam/prefixes/"
	ranges    = "ipam/ip-ranges/"
)

func TestContractOfFilters(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.field(prefix+"env", "text")
		s.field(prefix+"n", "integer")
		for i, env := range []string{"PreProd", "test", "other"} {
			s.create(addresses, `{"address":"198.18.0.%d/28","custom_fields":{"%senv":%q}}`, i+1, prefix, env)
		}
		ours := addresses + "?parent=" + space + "&"
		for query, want := range map[string]int{
			"nope=1": 3, "cf_nope=1": 3, "cf_" + prefix + "env=": 3,
			"cf_" + prefix + "env=prod":                          1,
			"cf_" + prefix + "env=prod&cf_" + prefix + "env=est": 2,
			"address=198.18.0.1/32":                              0, "address=198.18.0.1": 1, "address=junk": 0,
			"family=6": 0, "limit=2": 2, "limit=0": 3, "offset=2": 1, "vrf_id=null": 3,
		} {
			if got := len(s.list(ours + query)); got != want {
				t.Errorf("%s: %d rows, want %d", query, got, want)
			}
		}
		s.want(400, "GET", ours+"cf_"+prefix+"n=two", "")
		s.want(400, "GET", ours+"tenant="+prefix, "")
		s.want(400, "GET", prefixes+"?site_id=987654321", "")
		s.want(400, "GET", ours+strings.Repeat("x", 4094), "")
		s.want(200, "GET", ours+"limit=1", "", `"next":"`+s.url, "offset=1")
		s.want(200, "GET", ours+"limit=1&start=0", "", `"count":null`)
		testkit.Equal(t, "", s.list(ours + "fields=id")[0].Address)
		first := s.list(ours + "ordering=id")[0]
		testkit.Equal(t, []string{"198.18.0.2/28", "198.18.0.3/28"}, values(s.list(fmt.Sprint(ours, "ordering=id&id__gt=", first.ID))))

		s.token = strings.Repeat("0", 40)
		s.want(403, "GET", addresses, "", "detail")
	})
}

func TestContractOfAllocation(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		vrf := s.create("ipam/vrfs/", `{"name":"%sred"}`, prefix)
		parent := fmt.Sprint(prefixes, s.create(prefixes, `{"prefix":"198.18.0.0/28","vrf":%d}`, vrf.ID).ID)
		ips, blocks := parent+"/available-ips/", parent+"/available-prefixes/"
		s.create(ranges, `{"start_address":"198.18.0.2/32","end_address":"198.18.0.3/32","vrf":%d,"mark_populated":true}`, vrf.ID)
		s.create(ranges, `{"start_address":"198.18.0.4/32","end_address":"198.18.0.5/32","vrf":%d}`, vrf.ID)
		s.create(prefixes, `{"prefix":"198.18.0.8/30","vrf":%d}`, vrf.ID)
		free := func(path string) []string { return values(decode[[]row](s, s.want(200, "GET", path, ""))) }

		testkit.Equal(t, []string{"198.18.0.1/28", "198.18.0.4/28"}, free(ips+"?limit=2&offset=5"))
		testkit.Equal(t, 12, len(free(ips)))
		s.want(409, "POST", ips, "[{}"+strings.Repeat(",{}", 12)+"]", "detail")
		s.want(400, "POST", ips, `[{},{"tenant":987654321}]`, `[{},{"tenant":[`)
		s.want(404, "POST", prefixes+"987654321/available-ips/", "[{}]", "detail")
		made := decode[[]row](s, s.want(201, "POST", ips, `[{"prefix_length":32},{"address":"198.18.0.9/32"}]`))
		testkit.Equal(t, []string{"198.18.0.1/32", "198.18.0.4/28"}, values(made))
		testkit.Equal(t, vrf.ID, made[0].VRF.ID)

		// First fit takes the large block, though the small one would do.
		testkit.Equal(t, []string{"198.18.0.0/29", "198.18.0.12/30"}, free(blocks))
		s.want(409, "POST", blocks, `[{"prefix_length":30},{"prefix_length":29}]`)
		s.want(400, "POST", blocks, `[{"prefix_length":64}]`, "prefix_length")
		testkit.Equal(t, "198.18.0.0/30", s.create(blocks, `{"prefix_length":30}`).Prefix)

		s.want(201, "POST", blocks, "[]", "[]")
		s.want(201, "POST", addresses, "[]", "[]")
	})
}

func TestContractOfWrites(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.field(prefix+"env", "text")
		s.field(prefix+"n", "integer")
		site := s.create("dcim/sites/", `{"name":"%[1]ssite","slug":"%[1]ssite"}`, prefix)
		a := s.create(addresses, `{"address":"198.18.0.1/32","description":" a ","custom_fields":{"%sn":""}}`, prefix)
		testkit.Equal(t, "a", a.Description)
		testkit.Equal(t, int64(0), s.create(prefixes, `{"prefix":"198.18.0.0/24","site":%d}`, site.ID).Scope.ID)
		testkit.Equal(t, site.ID, s.create(prefixes, `{"prefix":"198.18.1.0/24","scope_type":"dcim.site","scope_id":%d}`, site.ID).Scope.ID)
		s.create(ranges, `{"start_address":"198.18.0.1/32","end_address":"198.18.0.6/32","mark_populated":true}`)

		for _, refused := range [][3]string{
			{addresses, `{"address":"198.18.0.1/28"}`, `{"address":[`},
			{addresses, `{"address":"198.18.0.5/32"}`, "inside range"},
			{addresses, `{"address":"198.18.0.9/32","description":"` + strings.Repeat("x", 201) + `"}`, `{"description":[`},
			{addresses, `{"address":"198.18.0.9/32","custom_fields":{"` + prefix + `n":"2"}}`, `{"__all__":[`},
			{addresses, `{"address":"198.18.0.9/32","custom_fields":{"nope":"x"}}`, `{"custom_fields":{"nope":"`},
			{prefixes, `{"prefix":"198.18.0.0/24"}`, `{"prefix":[`},
			{prefixes, `{"prefix":"198.18.2.1/24"}`, `{"prefix":[`},
			{ranges, `{"start_address":"198.18.0.6/32","end_address":"198.18.0.8/32"}`, `{"__all__":[`},
		} {
			s.want(400, "POST", refused[0], refused[1], refused[2])
		}
		for path, item := range map[string]string{
			addresses: `{"address":"198.18.3.1/32"}`, prefixes: `{"prefix":"198.18.3.0/24"}`,
			ranges: `{"start_address":"198.18.4.1/32","end_address":"198.18.4.2/32"}`,
		} {
			testkit.Equal(t, 2, len(decode[[]row](s, s.want(201, "POST", path, "["+item+","+item+"]"))))
		}

		one := fmt.Sprint(addresses, a.ID, "/")
		etag := s.want(200, "GET", one, "").header.Get("ETag")
		patched := decode[[]row](s, s.want(200, "PATCH", addresses, fmt.Sprintf(`[{"id":%d,"custom_fields":{"%senv":"x"}},{"id":987654321}]`, a.ID, prefix)))
		if len(patched) != 1 || patched[0].CustomFields[prefix+"n"] != "" || patched[0].CustomFields[prefix+"env"] != "x" {
			t.Errorf("got %+v", patched)
		}
		if decode[row](s, s.want(200, "PATCH", one, "{}")).LastUpdated == patched[0].LastUpdated {
			t.Error("an empty PATCH left last_updated")
		}
		testkit.Equal(t, 412, s.send("DELETE", one, "", "If-Match", etag).status)
		if r := s.want(400, "PATCH", addresses, fmt.Sprintf(`[{"id":%d,"tenant":987654321}]`, a.ID)); r.body[0] != '{' {
			t.Errorf("a bulk PATCH named the item: %s", r.body)
		}
		s.want(200, "PATCH", addresses, "[]", "[]")
		s.want(204, "DELETE", addresses, "[]")
		s.want(200, "GET", one, "")
		s.want(204, "DELETE", addresses, fmt.Sprintf(`[{"id":%d},{"id":987654321}]`, a.ID))
		s.want(404, "DELETE", one, "")
	})
}

func (s server) client(instance string) *netbox.Client {
	backend, err := netboxapi.New(s.url, s.token, netboxapi.Options{})
	testkit.Must(s.t, err)
	client, err := netbox.NewClient(backend, netbox.Options{Instance: instance})
	testkit.Must(s.t, err)
	return client
}

func claimsOfEachKind(name, parent string) []netbox.Claim {
	owner := netbox.Owner{Namespace: "contract", Name: name}
	return []netbox.Claim{
		{Owner: owner, Kind: netbox.Address, Parent: parent},
		{Owner: owner, Kind: netbox.Range, Parent: parent, Size: 3},
		{Owner: owner, Kind: netbox.Prefix, Parent: parent, Length: 30},
	}
}

func TestContractOfClaims(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		const tenant, site = prefix + "R&D = 100%", prefix + "site"
		s.create("tenancy/tenants/", `{"name":%q,"slug":"%st"}`, tenant, prefix)
		siteID := s.create("dcim/sites/", `{"name":%[1]q,"slug":%[1]q}`, site).ID
		vrf := s.create("ipam/vrfs/", `{"name":"%sred"}`, prefix)
		fields := map[string]string{}
		for kind, text := range map[string]string{
			"text": " a&b ", "integer": "2", "boolean": "true", "decimal": "1.50", "json": `{"a": 1}`,
			"date": "2027-01-31", "datetime": "2027-01-31T13:00:00+01:00",
		} {
			s.field(prefix+kind, kind)
			fields[prefix+kind] = text
		}
		s.field(prefix+"local", "datetime")
		fields[prefix+"local"] = "2027-01-31 13:00:00"
		s.create(prefixes, `{"prefix":"198.18.0.0/24","vrf":%d,"scope_type":"dcim.site","scope_id":%d,"custom_fields":{"%sinteger":7}}`, vrf.ID, siteID, prefix)

		claims := claimsOfEachKind("a", "198.18.0.0/24")
		claims[2].Parent, claims[2].Selector = "", netbox.Selector{"site": site, "family": "IPv4", prefix + "integer": "7"}
		for i, want := range []string{"198.18.0.1/32", "198.18.0.2/32-198.18.0.4/32", "198.18.0.0/30"} {
			claim, client := claims[i], s.client("east")
			claim.Metadata = netbox.Metadata{Tenant: tenant, Description: strings.Repeat("é", 300), Comments: " a\r\nb ", CustomFields: fields}
			if claim.Kind == netbox.Prefix {
				claim.Site = site
			}
			got, err := client.Claim(t.Context(), claim)
			testkit.Must(t, err)
			testkit.Equal(t, []string{want, prefix + "red", tenant, claim.Site}, []string{got.Value.String(), got.VRF.Name, got.Tenant.Name, got.Site.Name})

			again, err := s.client("east").Claim(t.Context(), claim)
			testkit.Must(t, err)
			testkit.Equal(t, got.LastUpdated, again.LastUpdated)

			testkit.Must(t, client.Release(t.Context(), claim))
			record := netbox.Record{Owner: claim.Owner, Value: got.Value, VRF: got.VRF.Name, Hash: got.Hash, Parent: got.Parent}
			record.CustomFields = map[string]string{prefix + "integer": ""}
			remade, err := client.Ensure(t.Context(), record)
			testkit.Must(t, err)
			if remade.ID == got.ID || remade.Value != got.Value {
				t.Errorf("had %s, and remade %s", got.Object, remade)
			}
			_, err = s.client("west").Ensure(t.Context(), netbox.Record{Owner: claim.Owner, Value: got.Value, VRF: got.VRF.Name})
			testkit.Fails(t, err, netbox.ErrForeign, "contract/a")
		}
	})
}

func TestContractOfRacingInstances(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		const each = 15
		s.create(prefixes, `{"prefix":"198.18.0.0/22"}`)
		var (
			users sync.WaitGroup
			mu    sync.Mutex
			got   []netbox.Value
			errs  []error
		)
		for _, instance := range []string{"east", "west", "north"} {
			client := s.client(instance)
			for i := range each {
				for _, claim := range claimsOfEachKind(fmt.Sprint("c", i), "198.18.0.0/22") {
					users.Go(func() {
						a, err := client.Claim(t.Context(), claim)
						mu.Lock()
						defer mu.Unlock()
						got, errs = append(got, a.Value), append(errs, err)
					})
				}
			}
		}
		users.Wait()
		testkit.Must(t, errors.Join(errs...))
		for i, a := range got {
			for _, b := range got[:i] {
				if (a.Kind == netbox.Prefix) == (b.Kind == netbox.Prefix) && a.Span().Overlaps(b.Span()) {
					t.Errorf("%s %s overlaps %s %s", a.Kind, a, b.Kind, b)
				}
			}
		}
		for _, list := range []string{addresses + "?parent=", ranges + "?parent=", prefixes + "?within="} {
			testkit.Equal(t, 3*each, len(s.list(list+"198.18.0.0/22&limit=0")))
		}
	})
}
