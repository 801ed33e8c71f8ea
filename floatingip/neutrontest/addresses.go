package neutrontest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/netclaim/netclaim/floatingip"
)

// fields is the body of a write. A null is the empty string.
type fields map[string]string

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, "BadRequest", format, args...)
}

func decode(r *http.Request, allowed ...string) (fields, *refusal) {
	var body struct{ FloatingIP fields }
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.FloatingIP == nil {
		return nil, refuse(http.StatusBadRequest, "HTTPBadRequest", "The body must be one floatingip.")
	}
	for _, key := range slices.Sorted(maps.Keys(body.FloatingIP)) {
		if !slices.Contains(allowed, key) {
			return nil, refuse(http.StatusBadRequest, "HTTPBadRequest", "The attribute %q cannot be given here.", key)
		}
	}
	if utf8.RuneCountInString(body.FloatingIP["description"]) > 255 {
		return nil, refuse(http.StatusBadRequest, "HTTPBadRequest", "The description is longer than 255 characters.")
	}
	return body.FloatingIP, nil
}

func (s *Server) postAddress(r *http.Request) (int, any) {
	f, refused := decode(r, "floating_network_id", "subnet_id", "floating_ip_address", "port_id", "fixed_ip_address", "description")
	if refused != nil {
		return refused.reply()
	}
	a, refused := s.create(f)
	if refused != nil {
		return refused.reply()
	}
	return http.StatusCreated, object{"floatingip": s.render(a)}
}

// addressed returns the address in the URL, if it has the revision in If-Match.
func (s *Server) addressed(r *http.Request) (*floatingip.Address, *refusal) {
	a := s.addresses[r.PathValue("id")]
	if a == nil {
		return nil, refuse(http.StatusNotFound, "FloatingIPNotFound", "There is no floating IP %s.", r.PathValue("id"))
	}
	if want := r.Header.Get("If-Match"); want != "" && want != fmt.Sprint("revision_number=", a.Revision) {
		return nil, refuse(http.StatusPreconditionFailed, "RevisionNumberConstraintFailed", "The revision is %d.", a.Revision)
	}
	return a, nil
}

func (s *Server) getAddress(r *http.Request) (int, any) {
	a, refused := s.addressed(r)
	if refused != nil {
		return refused.reply()
	}
	return http.StatusOK, object{"floatingip": s.render(a)}
}

func (s *Server) putAddress(r *http.Request) (int, any) {
	f, refused := decode(r, "port_id", "fixed_ip_address", "description")
	if refused != nil {
		return refused.reply()
	}
	a, refused := s.addressed(r)
	if refused == nil {
		refused = s.update(a, f)
	}
	if refused != nil {
		return refused.reply()
	}
	return http.StatusOK, object{"floatingip": s.render(a)}
}

func (s *Server) deleteAddress(r *http.Request) (int, any) {
	a, refused := s.addressed(r)
	if refused != nil {
		return refused.reply()
	}
	s.release(a)
	return http.StatusNoContent, nil
}

func (s *Server) create(f fields) (_ *floatingip.Address, refused *refusal) {
	n := s.networks[f["floating_network_id"]]
	switch {
	case f["floating_ip_address"] != "":
		return nil, refuse(http.StatusForbidden, "PolicyNotAuthorized", "Only an administrator may choose the address.")
	case s.quota >= 0 && len(s.addresses) >= s.quota:
		return nil, refuse(http.StatusConflict, "OverQuota", "The project has reached its quota of floating IPs.")
	case n == nil:
		return nil, refuse(http.StatusNotFound, "NetworkNotFound", "There is no network %s.", f["floating_network_id"])
	case !n.external || !slices.ContainsFunc(n.subnets, func(s subnet) bool { return s.CIDR.Addr().Is4() }):
		return nil, badRequest("Network %s is not external, or has no IPv4 subnet.", n.ID)
	}
	a := &floatingip.Address{ID: newID(), NetworkID: n.ID, Description: f["description"], Created: time.Now().UTC().Truncate(time.Second)}
	if a.At, refused = s.endpoint(a, f); refused != nil {
		return nil, refused
	}
	if a.IP, refused = n.allocate(f["subnet_id"]); refused != nil {
		return nil, refused
	}
	s.addresses[a.ID] = a
	return a, nil
}

func (s *Server) update(a *floatingip.Address, f fields) *refusal {
	// An update that says nothing detaches too.
	if _, moves := f["port_id"]; moves || len(f) == 0 {
		at, refused := s.endpoint(a, f)
		if refused != nil {
			return refused
		}
		a.At = at
	}
	if description, given := f["description"]; given {
		a.Description = description
	}
	a.Revision++
	return nil
}

func (s *Server) release(a *floatingip.Address) {
	must(a.IP, s.networks[a.NetworkID].subnetOf(a.IP).pool.Release(a.IP))
	delete(s.addresses, a.ID)
}

// endpoint checks where a write asks for a to be.
func (s *Server) endpoint(a *floatingip.Address, f fields) (none floatingip.Endpoint, _ *refusal) {
	if f["port_id"] == "" {
		if f["fixed_ip_address"] != "" {
			return none, badRequest("A fixed IP needs a port.")
		}
		return none, nil
	}
	p, exists := s.ports[f["port_id"]]
	if !exists {
		return none, refuse(http.StatusNotFound, "PortNotFound", "There is no port %s.", f["port_id"])
	}
	ips := slices.DeleteFunc(slices.Clone(p.FixedIPs), func(ip netip.Addr) bool {
		return !ip.Is4() || f["fixed_ip_address"] != "" && f["fixed_ip_address"] != ip.String()
	})
	if len(ips) != 1 {
		return none, badRequest("Port %s has %d IPv4 addresses that fit the request.", p.ID, len(ips))
	}
	if !s.routed[[2]string{a.NetworkID, p.NetworkID}] {
		return none, refuse(http.StatusNotFound, "ExternalGatewayForFloatingIPNotFound", "No router leads from port %s to network %s.", p.ID, a.NetworkID)
	}
	at := floatingip.Endpoint{PortID: p.ID, FixedIP: ips[0], Server: p.Server, NetworkID: p.NetworkID}
	for _, other := range s.addresses {
		if other != a && other.NetworkID == a.NetworkID && other.At == at {
			return none, refuse(http.StatusConflict, "FloatingIPPortAlreadyAssociated", "%s on port %s has a floating IP of network %s.", at.FixedIP, p.ID, a.NetworkID)
		}
	}
	return at, nil
}

func (n *network) allocate(subnetID string) (netip.Addr, *refusal) {
	if subnetID != "" && !slices.Contains(n.SubnetIDs, subnetID) {
		return netip.Addr{}, refuse(http.StatusBadRequest, "InvalidInput", "Network %s has no subnet %s.", n.ID, subnetID)
	}
	for _, sub := range n.subnets {
		if sub.CIDR.Addr().Is4() && (subnetID == "" || sub.ID == subnetID) {
			if ip, err := sub.pool.Allocate(); err == nil {
				return ip, nil
			}
		}
	}
	return netip.Addr{}, refuse(http.StatusConflict, "IpAddressGenerationFailure", "Network %s has no free address.", n.ID)
}

func (s *Server) render(a *floatingip.Address) object {
	o := object{
		"id": a.ID, "project_id": ProjectID, "tenant_id": ProjectID, "floating_ip_address": a.IP.String(), "floating_network_id": a.NetworkID,
		"description": a.Description, "revision_number": a.Revision, "created_at": a.Created.Format(time.RFC3339), "status": "DOWN",
		"port_id": nil, "fixed_ip_address": nil, "port_details": nil,
	}
	if a.At.PortID != "" {
		o["port_id"], o["fixed_ip_address"] = a.At.PortID, a.At.FixedIP.String()
		o["port_details"] = object{"device_id": a.At.Server, "network_id": a.At.NetworkID}
	}
	if s.opts.NoPortDetails {
		delete(o, "port_details")
	}
	return o
}
