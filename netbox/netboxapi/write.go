package netboxapi

import (
	"context"
	"net/http"

	"github.com/netclaim/netclaim/netbox"
)

// Allocate implements [netbox.Backend].
func (c *Client) Allocate(ctx context.Context, kind netbox.Kind, parentID int64, writes []netbox.Write) ([]netbox.Object, error) {
	if len(writes) == 0 {
		// Asked for no address, NetBox walks through every free one.
		return nil, nil
	}
	return c.write(ctx, kind, http.MethodPost, availablePath(kind, parentID), writes)
}

// Create implements [netbox.Backend].
func (c *Client) Create(ctx context.Context, kind netbox.Kind, writes []netbox.Write) ([]netbox.Object, error) {
	return c.write(ctx, kind, http.MethodPost, endpoints[kind].path, writes)
}

// Update implements [netbox.Backend].
func (c *Client) Update(ctx context.Context, kind netbox.Kind, writes []netbox.Write) ([]netbox.Object, error) {
	return c.write(ctx, kind, http.MethodPatch, endpoints[kind].path, writes)
}

// Delete implements [netbox.Backend].
func (c *Client) Delete(ctx context.Context, kind netbox.Kind, ids []int64) error {
	writes := make([]netbox.Write, len(ids))
	for i, id := range ids {
		writes[i].ID = id
	}
	_, err := c.write(ctx, kind, http.MethodDelete, endpoints[kind].path, writes)
	return err
}

// Settle implements [netbox.Backend]. It posts an empty list, which changes
// nothing but has to wait for the lock that allocations hold.
func (c *Client) Settle(ctx context.Context, created netbox.Object) error {
	path := endpoints[netbox.Address].path
	if created.Value.Kind == netbox.Prefix {
		path = availablePath(netbox.Prefix, created.ID)
	}
	_, err := c.write(ctx, created.Value.Kind, http.MethodPost, path, nil)
	return err
}

func (c *Client) write(ctx context.Context, kind netbox.Kind, method, path string, writes []netbox.Write) ([]netbox.Object, error) {
	body, err := encode(writes)
	if err != nil {
		return nil, errorf(netbox.ErrRefused, "cannot encode the request: %v", err)
	}
	rows, err := call[[]object](ctx, c, method, path, body)
	if err != nil {
		return nil, err
	}
	if method == http.MethodPost && len(rows) != len(writes) {
		return nil, c.garbled()
	}
	return c.objects(kind, rows)
}
