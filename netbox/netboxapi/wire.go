package netboxapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"time"

	"github.com/netclaim/netclaim/netbox"
)

// An endpoint has all that differs between the three kinds.
type endpoint struct {
	path string
	// value is the filter that finds a value, and inside the one for a parent.
	value, inside string
	// brief and more are the fields to ask for. NetBox skips the work for the rest.
	brief, more string
	// available is the path below a prefix that allocates this kind.
	available string
}

const commonFields = "tenant,status,description,comments,custom_fields,created,last_updated"

var endpoints = map[netbox.Kind]endpoint{
	netbox.Address: {"ipam/ip-addresses/", "address", "parent", "id,vrf,address", commonFields, "available-ips/"},
	netbox.Prefix:  {"ipam/prefixes/", "prefix", "within_include", "id,vrf,prefix", commonFields + ",scope_type,scope,is_pool", "available-prefixes/"},
	netbox.Range:   {"ipam/ip-ranges/", "start_address", "parent", "id,vrf,start_address,end_address", commonFields + ",mark_populated", ""},
}

const siteScope = "dcim.site"

// value is the part of an object, read or written, that holds its value.
type value struct {
	Address netip.Prefix `json:"address,omitzero"`
	Prefix  netip.Prefix `json:"prefix,omitzero"`
	Start   netip.Prefix `json:"start_address,omitzero"`
	End     netip.Prefix `json:"end_address,omitzero"`
}

// A choice takes any value, since administrators can define their own.
type choice struct {
	Value string `json:"value"`
}

type object struct {
	value
	ID           int64                      `json:"id"`
	VRF          netbox.Ref                 `json:"vrf"`
	Tenant       netbox.Ref                 `json:"tenant"`
	ScopeType    string                     `json:"scope_type"`
	Scope        netbox.Ref                 `json:"scope"`
	Status       choice                     `json:"status"`
	Description  string                     `json:"description"`
	Comments     string                     `json:"comments"`
	CustomFields map[string]json.RawMessage `json:"custom_fields"`
	IsPool       bool                       `json:"is_pool"`
	Populated    *bool                      `json:"mark_populated"`
	Created      time.Time                  `json:"created"`
	LastUpdated  time.Time                  `json:"last_updated"`
}

func (o object) id() int64 { return o.ID }

func (c *Client) objects(kind netbox.Kind, rows []object) ([]netbox.Object, error) {
	objects := make([]netbox.Object, len(rows))
	for i, o := range rows {
		objects[i] = netbox.Object{
			Value: netbox.Value{Kind: kind, CIDR: cmp.Or(o.Address, o.Prefix, o.Start), End: o.End},
			ID:    o.ID,
			URL:   fmt.Sprintf("%s/%s%d", c.base, endpoints[kind].path, o.ID),
			VRF:   o.VRF, Tenant: o.Tenant, Status: o.Status.Value,
			Description: o.Description, Comments: o.Comments, CustomFields: o.CustomFields,
			IsPool: o.IsPool, Populated: o.Populated, Created: o.Created, LastUpdated: o.LastUpdated,
		}
		if o.ScopeType == siteScope {
			objects[i].Site = o.Scope
		}
		if o.ID == 0 || !objects[i].Value.Span().IsValid() {
			return nil, c.garbled()
		}
	}
	return objects, nil
}

type write struct {
	value
	ID           int64                      `json:"id,omitzero"`
	Length       int                        `json:"prefix_length,omitzero"`
	VRF          int64                      `json:"vrf,omitzero"`
	Tenant       int64                      `json:"tenant,omitzero"`
	ScopeType    string                     `json:"scope_type,omitzero"`
	ScopeID      int64                      `json:"scope_id,omitzero"`
	Status       string                     `json:"status,omitzero"`
	Description  string                     `json:"description,omitzero"`
	Comments     string                     `json:"comments,omitzero"`
	CustomFields map[string]json.RawMessage `json:"custom_fields,omitempty"`
	Populated    bool                       `json:"mark_populated,omitzero"`
}

func encode(writes []netbox.Write) ([]byte, error) {
	rows := make([]write, len(writes))
	for i, w := range writes {
		rows[i] = write{
			ID: w.ID, Length: w.Length, VRF: w.VRFID, Tenant: w.TenantID, ScopeID: w.SiteID, Status: w.Status,
			Description: w.Description, Comments: w.Comments, CustomFields: w.CustomFields, Populated: w.Populated,
		}
		if w.SiteID != 0 {
			rows[i].ScopeType = siteScope
		}
		switch w.Value.Kind {
		case netbox.Address:
			rows[i].Address = w.Value.CIDR
		case netbox.Prefix:
			rows[i].Prefix = w.Value.CIDR
		case netbox.Range:
			rows[i].Start, rows[i].End = w.Value.CIDR, w.Value.End
		}
	}
	return json.Marshal(rows)
}
