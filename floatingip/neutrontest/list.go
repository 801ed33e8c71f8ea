package neutrontest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) listNetworks(r *http.Request) (int, any) {
	var items []object
	for _, n := range s.networks {
		items = append(items, object{"id": n.ID, "name": n.Name, "router:external": n.external, "subnets": append([]string{}, n.SubnetIDs...)})
	}
	return s.list(r, "networks", items, "name", "router:external")
}

func (s *Server) listSubnets(r *http.Request) (int, any) {
	var items []object
	for _, n := range s.networks {
		for _, sub := range n.subnets {
			if !n.external || n.shared {
				items = append(items, object{"id": sub.ID, "name": sub.Name, "cidr": sub.CIDR.String(), "network_id": n.ID})
			}
		}
	}
	return s.list(r, "subnets", items, "name", "cidr", "network_id")
}

func (s *Server) listPorts(r *http.Request) (int, any) {
	var items []object
	for _, p := range s.ports {
		fixed := []object{}
		for i, ip := range p.FixedIPs {
			fixed = append(fixed, object{"ip_address": ip.String(), "subnet_id": p.SubnetIDs[i]})
		}
		items = append(items, object{"id": p.ID, "network_id": p.NetworkID, "device_id": p.Server, "device_owner": "compute:nova", "fixed_ips": fixed})
	}
	if marker := r.URL.Query().Get("marker"); marker != "" && s.ports[marker].ID == "" {
		return refuse(http.StatusNotFound, "PortNotFound", "There is no port %s.", marker).reply()
	}
	return s.list(r, "ports", items, "network_id", "device_id", "device_owner")
}

func (s *Server) listAddresses(r *http.Request) (int, any) {
	var items []object
	for _, a := range s.addresses {
		items = append(items, s.render(a))
	}
	return s.list(r, "floatingips", items,
		"project_id", "tenant_id", "description", "floating_ip_address", "floating_network_id", "port_id", "fixed_ip_address", "status")
}

// list filters, pages and trims a collection. A repeated filter means any of.
func (s *Server) list(r *http.Request, collection string, items []object, filters ...string) (int, any) {
	query := r.URL.Query()
	slices.SortFunc(items, func(a, b object) int { return cmp.Compare(a["id"].(string), b["id"].(string)) })
	// An unknown marker starts over.
	items = items[1+slices.IndexFunc(items, func(o object) bool { return o["id"] == query.Get("marker") }):]
	for key, values := range query {
		switch {
		case key == "limit" || key == "marker" || key == "fields":
		case key != "id" && !slices.Contains(filters, key):
			return refuse(http.StatusBadRequest, "HTTPBadRequest", "%s cannot be filtered by %q.", collection, key).reply()
		default:
			items = slices.DeleteFunc(items, func(o object) bool {
				text := fmt.Sprint(o[key])
				_, isBool := o[key].(bool)
				return !slices.ContainsFunc(values, func(v string) bool { return v == text || isBool && strings.EqualFold(v, text) })
			})
		}
	}
	limit, _ := strconv.Atoi(query.Get("limit")) // none, if it is no number
	if s.opts.MaxPageSize > 0 && (limit <= 0 || limit > s.opts.MaxPageSize) {
		limit = s.opts.MaxPageSize
	}
	body := object{}
	if limit > 0 && len(items) >= limit {
		items = items[:limit]
		query.Set("marker", items[limit-1]["id"].(string))
		body[collection+"_links"] = []object{{"rel": "next", "href": s.NeutronURL() + "/v2.0/" + collection + "?" + query.Encode()}}
	}
	for _, o := range items {
		maps.DeleteFunc(o, func(key string, _ any) bool { return query.Has("fields") && !slices.Contains(query["fields"], key) })
	}
	body[collection] = append([]object{}, items...)
	return http.StatusOK, body
}
