package netbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"time"
)

// A Backend makes single requests to NetBox and decides nothing. It must be
// safe for concurrent use, and return an [*Error] for every failure. Writes
// are all or nothing.
type Backend interface {
	// Schema returns the server's version and its custom fields.
	Schema(ctx context.Context) (Schema, error)
	// Named returns the tenants, sites or VRFs with exactly this name.
	Named(ctx context.Context, kind RefKind, name string) ([]Ref, error)
	// List returns every match, ordered by ID. It may return more than was
	// asked for, since NetBox matches loosely and ignores some filters.
	List(ctx context.Context, kind Kind, q Query) ([]Object, error)
	// Free returns a parent's free blocks (Prefix), or its first page of free
	// addresses, each as /32 or /128 (Address).
	Free(ctx context.Context, kind Kind, parentID int64) ([]netip.Prefix, error)
	// Allocate lets NetBox choose an Address or Prefix for each of at least
	// one write, and returns the objects in the same order. An item whose
	// value was taken while NetBox chose it is refused with [ErrForeign].
	Allocate(ctx context.Context, kind Kind, parentID int64, writes []Write) ([]Object, error)
	// Create stores objects with given values and returns them in the same order.
	Create(ctx context.Context, kind Kind, writes []Write) ([]Object, error)
	// Update changes objects and returns those that still exist, in any order.
	Update(ctx context.Context, kind Kind, writes []Write) ([]Object, error)
	// Delete removes objects. One that is already gone is no error.
	Delete(ctx context.Context, kind Kind, ids []int64) error
	// Settle returns when every allocation that started before it, and could
	// collide with the Prefix or Range created, has ended.
	Settle(ctx context.Context, created Object) error
}

// A Schema is what a server offers.
type Schema struct {
	Version string
	Fields  map[string]Field // by name
}

// A RefKind is a kind of object that others refer to by name.
type RefKind string

// The kinds of [Ref].
const (
	Tenant RefKind = "tenant"
	Site   RefKind = "site"
	VRF    RefKind = "VRF"
)

// A Ref is a tenant, site or VRF. The zero Ref is none; as a VRF, the global table.
type Ref struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// An Object is an address, prefix or range as NetBox holds it.
type Object struct {
	Value Value
	ID    int64
	// URL is the object's page in NetBox.
	URL                   string
	VRF, Tenant, Site     Ref
	Status                string
	Description, Comments string
	// CustomFields has an entry, possibly null, for every field of the kind.
	CustomFields map[string]json.RawMessage
	// IsPool says that a prefix's first and last address are usable.
	IsPool bool
	// Populated is a range's mark_populated, and nil before NetBox 4.3.
	Populated            *bool
	Created, LastUpdated time.Time
}

// String names the object for a message.
func (o Object) String() string {
	return fmt.Sprintf("%s %s (id %d)", o.Value.Kind, o.Value, o.ID)
}

// A Query selects objects. Its fields are ANDed, the entries of a list are
// ORed, and a zero field selects all.
type Query struct {
	// Fields has the wanted values of custom fields.
	Fields map[string][]string
	// Values selects objects that start at the same address, with any mask,
	// or equal prefixes.
	Values []Value
	// Inside selects objects within these prefixes. For kind Prefix it takes
	// one entry, and selects that prefix too.
	Inside []netip.Prefix
	// Around selects the prefixes that contain this one.
	Around           netip.Prefix
	Family           int // 4 or 6
	TenantID, SiteID int64
	// Brief asks only for each object's ID, value and VRF, which is much cheaper.
	Brief bool
}

// A Write holds the fields to set on one object. Zero fields are left alone.
type Write struct {
	// ID is the object to update.
	ID    int64
	Value Value
	// Length is the length of the prefix, or the mask of the address, to allocate.
	Length                  int
	VRFID, TenantID, SiteID int64
	Status                  string
	Description, Comments   string
	CustomFields            map[string]json.RawMessage
	Populated               bool
}
