package netboxtest

import (
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// base is built from the request's Host, like every link of NetBox's.
func base(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func link(r *http.Request, path string, id int64) string {
	return fmt.Sprintf("%s/%s%d/", base(r), path, id)
}

func choice(value string) doc {
	return doc{"value": value, "label": strings.ToUpper(value[:1]) + value[1:]}
}

func family(addr netip.Addr) int {
	if addr.Is4() {
		return 4
	}
	return 6
}

func etag(o row) string { return `W/"` + o.LastUpdated.Format(time.RFC3339Nano) + `"` }

func (s *Server) render(r *http.Request, o row) doc {
	fields := doc{}
	for _, f := range s.fields {
		if slices.Contains(f.ObjectTypes, objectTypes[o.Kind]) {
			fields[f.Name] = o.CustomFields[f.Name]
		}
	}
	version := family(o.value.Addr())
	d := doc{
		"id": o.ID, "url": link(r, "api/"+paths[o.Kind], o.ID), "display_url": link(r, paths[o.Kind], o.ID),
		"display": o.Value, "family": doc{"value": version, "label": fmt.Sprint("IPv", version)},
		"vrf": s.renderRef(r, netbox.VRF, o.VRF), "tenant": s.renderRef(r, netbox.Tenant, o.Tenant),
		"status": choice(o.Status), "role": nil, "owner": nil, "tags": []string{},
		"description": o.Description, "comments": o.Comments, "custom_fields": fields,
		"created": o.Created, "last_updated": o.LastUpdated,
	}
	switch o.Kind {
	case netbox.Address:
		maps.Copy(d, doc{
			"address": o.Value, "dns_name": o.DNSName, "nat_inside": nil, "nat_outside": []string{},
			"assigned_object_type": nil, "assigned_object_id": nil, "assigned_object": nil,
		})
	case netbox.Prefix:
		// The simulator keeps no hierarchy, so children and _depth stay 0.
		maps.Copy(d, doc{
			"prefix": o.Value, "is_pool": o.IsPool, "mark_utilized": false, "vlan": nil, "children": 0, "_depth": 0,
			"scope_type": nil, "scope_id": nil, "scope": s.renderRef(r, netbox.Site, o.Site),
		})
		if o.Site != "" {
			d["scope_type"], d["scope_id"] = "dcim.site", s.refID(netbox.Site, o.Site)
		}
	case netbox.Range:
		size := new(big.Int).SetBytes(o.value.End.Addr().AsSlice())
		size.Sub(size, new(big.Int).SetBytes(o.value.Addr().AsSlice())).Add(size, big.NewInt(1))
		maps.Copy(d, doc{"start_address": o.value.CIDR, "end_address": o.value.End, "size": size, "mark_utilized": false})
		if s.since(4, 3) {
			d["mark_populated"] = o.Populated
		}
	}
	return d
}

var briefFields = []string{"id", "url", "display", "name", "slug", "rd", "family", "address", "prefix", "start_address", "end_address", "description", "_depth"}

// trim applies the fields and brief parameters of a GET.
func trim(r *http.Request, d doc) doc {
	query := r.URL.Query()
	keep := briefFields
	if query.Get("fields") != "" {
		keep = strings.Split(query.Get("fields"), ",")
	} else if query.Get("brief") == "" {
		return d
	}
	maps.DeleteFunc(d, func(key string, _ any) bool { return !slices.Contains(keep, key) })
	return d
}
