package neutron

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/netclaim/netclaim/floatingip"
)

const (
	// pageSize is what we ask for; a cloud may allow less.
	pageSize = 1000
	// serversPerCall keeps a URL below the usual limit of 8 KiB.
	serversPerCall = 100
	// maxRestarts is how often one page may come again in a list.
	maxRestarts = 3
)

// list reads a whole collection, or fails. It takes only the marker from the
// link to the next page, because behind a proxy the link's host is often wrong.
func list[T, R any](ctx context.Context, s *session, collection string, query url.Values, convert func(T) (id string, item R)) ([]R, error) {
	var (
		items   []R
		index   = map[string]int{}
		markers = map[string]int{}
	)
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		var (
			body  map[string]json.RawMessage
			page  []T
			links []struct{ Rel, Href string }
		)
		//nolint:bodyclose // gophercloud closes it.
		if _, err := s.Get(ctx, s.ServiceURL(collection)+"?"+query.Encode(), &body, nil); err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", collection, translate(err))
		}
		err := json.Unmarshal(body[collection], &page)
		if raw := body[collection+"_links"]; err == nil && raw != nil {
			err = json.Unmarshal(raw, &links)
		}
		if err != nil || page == nil {
			return nil, fmt.Errorf("%w: the reply is no list of %s", floatingip.ErrUnavailable, collection)
		}
		// If the marker has just been deleted, Neutron starts over.
		for _, wire := range page {
			id, item := convert(wire)
			if i, again := index[id]; again {
				items[i] = item
			} else {
				index[id], items = len(items), append(items, item)
			}
		}
		i := slices.IndexFunc(links, func(link struct{ Rel, Href string }) bool { return link.Rel == "next" })
		if i < 0 {
			return items, nil
		}
		var marker string
		if next, err := url.Parse(links[i].Href); err == nil {
			marker = next.Query().Get("marker")
		}
		if markers[marker]++; marker == "" || markers[marker] > maxRestarts {
			return nil, fmt.Errorf("%w: the pages of %s do not end", floatingip.ErrUnavailable, collection)
		}
		query.Set("marker", marker)
	}
}

// Networks implements [floatingip.Backend].
func (c *Client) Networks(ctx context.Context, external bool) ([]floatingip.Network, error) {
	s, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	type network struct {
		ID, Name string
		Subnets  []string
	}
	query := url.Values{"router:external": {strconv.FormatBool(external)}, "fields": {"id", "name", "subnets"}}
	return list(ctx, s, "networks", query, func(n network) (string, floatingip.Network) {
		return n.ID, floatingip.Network{ID: n.ID, Name: n.Name, SubnetIDs: n.Subnets}
	})
}

// Subnets implements [floatingip.Backend].
func (c *Client) Subnets(ctx context.Context, networkID string) ([]floatingip.Subnet, error) {
	s, err := c.connect(ctx)
	if err != nil || networkID == "" {
		return nil, err
	}
	query := url.Values{"network_id": {networkID}, "fields": {"id", "name", "cidr"}}
	return list(ctx, s, "subnets", query, func(s floatingip.Subnet) (string, floatingip.Subnet) { return s.ID, s })
}

// Ports implements [floatingip.Backend].
func (c *Client) Ports(ctx context.Context, servers []string) (ports []floatingip.Port, err error) {
	type port struct {
		ID        string
		NetworkID string `json:"network_id"`
		DeviceID  string `json:"device_id"`
		FixedIPs  []struct {
			IP       netip.Addr `json:"ip_address"`
			SubnetID string     `json:"subnet_id"`
		} `json:"fixed_ips"`
	}
	// An empty ID would match every port without a device.
	servers = slices.DeleteFunc(slices.Clone(servers), func(id string) bool { return id == "" })
	for chunk := range slices.Chunk(servers, serversPerCall) {
		s, err := c.connect(ctx)
		if err != nil {
			return nil, err
		}
		query := url.Values{"device_id": chunk, "fields": {"id", "network_id", "device_id", "fixed_ips"}}
		found, err := list(ctx, s, "ports", query, func(p port) (string, floatingip.Port) {
			converted := floatingip.Port{ID: p.ID, NetworkID: p.NetworkID, Server: p.DeviceID}
			for _, fixed := range p.FixedIPs {
				converted.FixedIPs, converted.SubnetIDs = append(converted.FixedIPs, fixed.IP), append(converted.SubnetIDs, fixed.SubnetID)
			}
			return p.ID, converted
		})
		if err != nil {
			return nil, err
		}
		ports = append(ports, found...)
	}
	return ports, nil
}

// Addresses implements [floatingip.Backend].
func (c *Client) Addresses(ctx context.Context) ([]floatingip.Address, error) {
	s, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	// Without the filter, an administrator gets every project's.
	query := url.Values{"project_id": {s.project}, "fields": addressFields}
	return list(ctx, s, "floatingips", query, func(a address) (string, floatingip.Address) { return a.ID, a.convert() })
}
