package netboxapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/netclaim/netclaim/netbox"
)

const (
	// pageSize is NetBox's default maximum. A server may send fewer.
	pageSize = "1000"
	// maxQuery keeps the request line within the 4,094 bytes that NetBox's
	// web server accepts, with room for the path and paging.
	maxQuery = 3900
	// parallelReads is how many parts of one long query are in flight.
	parallelReads = 3
)

// pages reads a whole list. It pages by ID, not by offset, which would skip
// rows when earlier ones are deleted meanwhile.
func pages[Row interface{ id() int64 }](ctx context.Context, c *Client, path string, filter url.Values) ([]Row, error) {
	type page struct {
		Next    *string `json:"next"`
		Results []Row   `json:"results"`
	}
	query := maps.Clone(filter)
	query.Set("limit", pageSize)
	query.Set("ordering", "id")
	var rows []Row
	for last := int64(0); ; {
		p, err := call[page](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
		switch {
		case err != nil:
			return nil, err
		case p.Results == nil || len(p.Results) > 0 && p.Results[0].id() <= last:
			return nil, c.garbled()
		}
		rows = append(rows, p.Results...)
		if p.Next == nil || len(p.Results) == 0 {
			return rows, nil
		}
		last = rows[len(rows)-1].id()
		query.Set("id__gt", strconv.FormatInt(last, 10))
	}
}

// List implements [netbox.Backend]. It splits a query that is too long for one URL.
func (c *Client) List(ctx context.Context, kind netbox.Kind, q netbox.Query) ([]netbox.Object, error) {
	queries := split(filters(kind, q))
	parts := make([][]object, len(queries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, query := range queries {
		group.Go(func() (err error) {
			parts[i], err = pages[object](ctx, c, endpoints[kind].path, query)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	rows := slices.Concat(parts...)
	slices.SortFunc(rows, func(a, b object) int { return cmp.Compare(a.ID, b.ID) })
	return c.objects(kind, slices.CompactFunc(rows, func(a, b object) bool { return a.ID == b.ID }))
}

func filters(kind netbox.Kind, q netbox.Query) url.Values {
	e := endpoints[kind]
	query := url.Values{"fields": {e.brief}}
	if !q.Brief {
		query.Set("fields", e.brief+","+e.more)
	}
	for name, values := range q.Fields {
		query["cf_"+name] = values
	}
	for _, v := range q.Values {
		if kind == netbox.Prefix {
			query.Add(e.value, v.CIDR.String())
		} else {
			query.Add(e.value, v.Addr().String()) // without a mask it finds any
		}
	}
	for _, p := range q.Inside {
		query.Add(e.inside, p.String())
	}
	if q.Around.IsValid() {
		query.Set("contains", q.Around.String())
	}
	for name, n := range map[string]int64{"family": int64(q.Family), "tenant_id": q.TenantID, "site_id": q.SiteID} {
		if n != 0 {
			query.Set(name, strconv.FormatInt(n, 10))
		}
	}
	return query
}

// split spreads the longest list of alternatives over as few queries as fit.
func split(query url.Values) []url.Values {
	key := slices.MaxFunc(slices.Collect(maps.Keys(query)), func(a, b string) int { return len(query[a]) - len(query[b]) })
	values := query[key]
	delete(query, key)
	base := len(query.Encode())
	var queries []url.Values
	size := maxQuery
	for _, v := range values {
		n := len(url.Values{key: {v}}.Encode()) + 1
		if size += n; size > maxQuery {
			queries, size = append(queries, maps.Clone(query)), base+n
		}
		queries[len(queries)-1].Add(key, v)
	}
	return queries
}

// Free implements [netbox.Backend].
func (c *Client) Free(ctx context.Context, kind netbox.Kind, parentID int64) ([]netip.Prefix, error) {
	rows, err := call[[]value](ctx, c, http.MethodGet, availablePath(kind, parentID)+"?limit="+pageSize, nil)
	free := make([]netip.Prefix, len(rows))
	for i, row := range rows {
		addr := row.Address.Addr()
		free[i] = cmp.Or(row.Prefix, netip.PrefixFrom(addr, addr.BitLen()))
	}
	return free, err
}

func availablePath(kind netbox.Kind, parentID int64) string {
	return fmt.Sprintf("%s%d/%s", endpoints[netbox.Prefix].path, parentID, endpoints[kind].available)
}

var refPaths = map[netbox.RefKind]string{netbox.Tenant: "tenancy/tenants/", netbox.Site: "dcim/sites/", netbox.VRF: "ipam/vrfs/"}

type ref netbox.Ref

func (r ref) id() int64 { return r.ID }

// Named implements [netbox.Backend].
func (c *Client) Named(ctx context.Context, kind netbox.RefKind, name string) ([]netbox.Ref, error) {
	rows, err := pages[ref](ctx, c, refPaths[kind], url.Values{"name": {name}, "fields": {"id,name"}})
	var refs []netbox.Ref
	for _, row := range rows {
		if row.Name == name { // an empty filter returns everything
			refs = append(refs, netbox.Ref(row))
		}
	}
	return refs, err
}

type field struct {
	ref
	Type        choice   `json:"type"`
	FilterLogic choice   `json:"filter_logic"`
	ObjectTypes []string `json:"object_types"`
}

// Schema implements [netbox.Backend].
func (c *Client) Schema(ctx context.Context) (netbox.Schema, error) {
	status, err := call[struct {
		Version string `json:"netbox-version"`
	}](ctx, c, http.MethodGet, "status/", nil)
	if err != nil {
		return netbox.Schema{}, err
	}
	if status.Version == "" {
		return netbox.Schema{}, c.garbled()
	}
	rows, err := pages[field](ctx, c, "extras/custom-fields/", url.Values{"fields": {"id,name,type,filter_logic,object_types"}})
	schema := netbox.Schema{Version: status.Version, Fields: make(map[string]netbox.Field, len(rows))}
	for _, f := range rows {
		schema.Fields[f.Name] = netbox.Field{Type: f.Type.Value, ObjectTypes: f.ObjectTypes, Unfiltered: f.FilterLogic.Value == "disabled"}
	}
	return schema, err
}
