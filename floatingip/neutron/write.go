package neutron

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"

	"github.com/netclaim/netclaim/floatingip"
)

var addressFields = []string{
	"id", "floating_ip_address", "floating_network_id", "port_id", "fixed_ip_address", "port_details", "description", "revision_number", "created_at",
}

// address is a floating IP on the wire. gophercloud's lacks port_details.
type address struct {
	ID          string
	IP          netip.Addr `json:"floating_ip_address"`
	NetworkID   string     `json:"floating_network_id"`
	PortID      string     `json:"port_id"`
	FixedIP     netip.Addr `json:"fixed_ip_address"`
	PortDetails struct {
		DeviceID  string `json:"device_id"`
		NetworkID string `json:"network_id"`
	} `json:"port_details"`
	Description string
	Revision    int    `json:"revision_number"`
	Created     string `json:"created_at"`
}

func (a address) convert() floatingip.Address {
	created, _ := time.Parse(time.RFC3339, a.Created) // an unknown age counts as old
	converted := floatingip.Address{ID: a.ID, IP: a.IP, NetworkID: a.NetworkID, Description: a.Description, Revision: a.Revision, Created: created.UTC()}
	if a.PortID != "" {
		converted.At = floatingip.Endpoint{PortID: a.PortID, FixedIP: a.FixedIP, Server: a.PortDetails.DeviceID, NetworkID: a.PortDetails.NetworkID}
	}
	return converted
}

func extract(result interface{ ExtractInto(any) error }) (floatingip.Address, error) {
	var a address
	if err := result.ExtractInto(&a); err != nil {
		return floatingip.Address{}, translate(err)
	}
	if a.ID == "" {
		return floatingip.Address{}, fmt.Errorf("%w: the reply is no floating IP", floatingip.ErrUnavailable)
	}
	return a.convert(), nil
}

func fixedIP(at floatingip.Endpoint) string {
	if !at.FixedIP.IsValid() {
		return ""
	}
	return at.FixedIP.String()
}

// Create implements [floatingip.Backend].
func (c *Client) Create(ctx context.Context, want floatingip.Address, subnetID string) (floatingip.Address, error) {
	s, err := c.connect(ctx)
	if err != nil {
		return floatingip.Address{}, err
	}
	if want.NetworkID == "" {
		return floatingip.Address{}, fmt.Errorf("%w: a floating IP needs a network ID", floatingip.ErrInvalid)
	}
	return extract(floatingips.Create(ctx, s.ServiceClient, floatingips.CreateOpts{
		FloatingNetworkID: want.NetworkID, SubnetID: subnetID, Description: want.Description, PortID: want.At.PortID, FixedIP: fixedIP(want.At),
	}))
}

// Update implements [floatingip.Backend].
func (c *Client) Update(ctx context.Context, want floatingip.Address, move bool) (floatingip.Address, error) {
	s, err := c.connectFor(ctx, want)
	if err != nil {
		return floatingip.Address{}, err
	}
	opts := floatingips.UpdateOpts{Description: &want.Description, RevisionNumber: &want.Revision}
	if move {
		opts.PortID, opts.FixedIP = &want.At.PortID, fixedIP(want.At)
	}
	return extract(floatingips.Update(ctx, s.ServiceClient, url.PathEscape(want.ID), opts))
}

// Delete implements [floatingip.Backend].
func (c *Client) Delete(ctx context.Context, a floatingip.Address) error {
	s, err := c.connectFor(ctx, a)
	if err != nil {
		return err
	}
	//nolint:bodyclose // gophercloud closes it.
	_, err = s.Delete(ctx, s.ServiceURL("floatingips", url.PathEscape(a.ID)), &gophercloud.RequestOpts{
		OkCodes:     []int{http.StatusAccepted, http.StatusNoContent},
		MoreHeaders: map[string]string{"If-Match": fmt.Sprint("revision_number=", a.Revision)},
	})
	if err != nil {
		return translate(err)
	}
	return nil
}

// connectFor refuses an empty ID, whose URL would be the whole collection's.
func (c *Client) connectFor(ctx context.Context, a floatingip.Address) (*session, error) {
	if a.ID == "" {
		return nil, fmt.Errorf("%w: the floating IP has no ID", floatingip.ErrInvalid)
	}
	return c.connect(ctx)
}
